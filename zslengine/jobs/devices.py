"""Find the devices that a request could run on. Only a job's own process asks, since it takes PyTorch to tell."""

from zslengine.core.device_names import meant_device
from zslengine.core.errors import UserError
from zslengine.jobs.request import JobRequest
from zslengine.jobs.scheduling import Allocation


def allocations_for(request: JobRequest) -> list[Allocation]:
    processes, device = request.processes, meant_device(request.device)
    cpu = Allocation("cpu", ["cpu"], "CPU" if processes == 1 else f"CPU, {processes} processes")
    if device == "cpu":
        return [cpu]
    import torch

    from zslengine.encoders.device import OTHER_BUILD, card_faults, warn_of_fallback

    kind, _, number = device.partition(":")
    if kind in ("auto", "cuda") and (faults := card_faults()):
        if kind == "auto" and all(faults):
            warn_of_fallback(faults[0])
            return [cpu._replace(title=f"{cpu.title}, since {faults[0]}")]
        cards = [torch.cuda.get_device_properties(card) for card in range(len(faults))]
        firsts = [first for first in range(len(cards) - processes + 1) if number in ("", str(first))]
        if not firsts:
            raise UserError(
                f"PyTorch finds {len(cards)} GPU(s) here, from cuda:0, and each of {processes} process(es) on "
                f"{device} needs its own. Use fewer --processes, or another --device."
            )
        allocations = []
        for first in firsts:
            if not any(faults[first : first + processes]):
                span = f"cuda:{first}" if processes == 1 else f"cuda:{first} to cuda:{first + processes - 1}"
                ids = [str(card.uuid) for card in cards[first : first + processes]]
                allocations.append(Allocation(f"cuda:{first}", ids, f"{span} ({cards[first].name})"))
        if not allocations:
            raise UserError(f"{next(filter(None, faults[firsts[0] :]))}. {OTHER_BUILD}")
        return allocations
    if kind in ("auto", "mps") and processes == 1 and torch.backends.mps.is_available():
        return [Allocation("mps", ["mps"], "Apple GPU (mps)")]
    if kind != "auto":
        raise UserError(f"PyTorch finds no {kind} device here. Use --device auto.")
    return [cpu]
