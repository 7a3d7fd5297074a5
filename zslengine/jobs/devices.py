"""Find the devices that a request could run on. Only a job's own process asks, since it takes PyTorch to tell."""

from zslengine.core.errors import UserError
from zslengine.jobs.request import JobRequest
from zslengine.jobs.scheduling import Allocation


def allocations_for(request: JobRequest) -> list[Allocation]:
    processes = request.processes
    cpu = Allocation("cpu", ["cpu"], "CPU" if processes == 1 else f"CPU, {processes} processes")
    if request.device == "cpu":
        return [cpu]
    import torch

    kind, _, number = request.device.partition(":")
    if kind in ("auto", "cuda") and torch.cuda.is_available():
        cards = [torch.cuda.get_device_properties(card) for card in range(torch.cuda.device_count())]
        allocations = []
        for first in range(len(cards) - processes + 1):
            if number in ("", str(first)):
                span = f"cuda:{first}" if processes == 1 else f"cuda:{first} to cuda:{first + processes - 1}"
                ids = [str(card.uuid) for card in cards[first : first + processes]]
                allocations.append(Allocation(f"cuda:{first}", ids, f"{span} ({cards[first].name})"))
        if not allocations:
            raise UserError(
                f"PyTorch finds {len(cards)} GPU(s) here, from cuda:0, and each of {processes} process(es) on "
                f"{request.device} needs its own. Use fewer --processes, or another --device."
            )
        return allocations
    if kind in ("auto", "mps") and processes == 1 and torch.backends.mps.is_available():
        return [Allocation("mps", ["mps"], "Apple GPU (mps)")]
    if kind != "auto":
        raise UserError(f"PyTorch finds no {kind} device here. Use --device auto.")
    return [cpu]
