"""Pass many photos through a frozen network and store each result, keeping the device busy meanwhile."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from zslengine.core.failures import lacks_gpu_memory
from zslengine.core.files import Arrays, write_arrays
from zslengine.encoders.backbone import SMALLER_BACKBONE
from zslengine.encoders.device import if_gpu_memory_runs_out

GPU_BATCH = 64

Source = TypeVar("Source")
Result = TypeVar("Result")
# From squares (photos, side, side, 3) on the device, to named tensors with a row for each photo.
Forward = Callable[[Tensor], Mapping[str, Tensor]]


def extract(
    wanted: Mapping[Path, Source],
    square: Callable[[Source], np.ndarray],
    forward: Forward,
    device: torch.device,
    on_done: Callable[[int], None],
) -> None:
    """Write each wanted file from its source. `on_done` hears how many there are so far."""
    job = _Extraction(wanted, square, forward, device, cores=torch.get_num_threads())
    workers = ThreadPoolExecutor(job.cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        written = job.photo_by_photo(workers) if device.type == "cpu" else job.in_batches(workers)
        for done, _ in enumerate(written, start=1):
            on_done(done)
    finally:
        workers.shutdown(cancel_futures=True)
        torch.set_num_threads(job.cores)  # the workers' setting is also the default for later threads


class _Extraction(NamedTuple):
    wanted: Mapping[Path, Any]
    square: Callable[[Any], np.ndarray]
    forward: Forward
    device: torch.device
    cores: int

    def photo_by_photo(self, workers: Executor) -> Iterator[None]:
        """A core takes a photo from its file to its result, so none waits for another.

        The result is then the same to the last bit whatever the other photos, and the number of cores or processes.
        """

        def write(file: Path) -> None:
            write_arrays(file, _results(self.forward, [self.square(self.wanted[file])], self.device)[0])

        return _ahead(workers, write, self.wanted, 2 * self.cores)

    def in_batches(self, workers: Executor) -> Iterator[None]:
        """The cores decode the next batches and write the last while the GPU works on this one."""
        squares = _ahead(workers, self.square, self.wanted.values(), 2 * max(GPU_BATCH, self.cores))
        results = zip(self.wanted, _shrinking_batches(self.forward, squares, self.device), strict=True)
        return _ahead(workers, lambda result: write_arrays(*result), results, 2 * GPU_BATCH)


def _shrinking_batches(forward: Forward, squares: Iterator[np.ndarray], device: torch.device) -> Iterator[Arrays]:
    size, waiting = GPU_BATCH, list(islice(squares, GPU_BATCH))
    with if_gpu_memory_runs_out("even for one photo at a time", SMALLER_BACKBONE):
        while waiting:
            batch = waiting[:size]
            try:
                results = _results(forward, batch, device)
            except RuntimeError as error:
                if len(batch) == 1 or not lacks_gpu_memory(error):
                    raise
                size = len(batch) // 2
                continue
            yield from results
            waiting = waiting[len(batch) :] or list(islice(squares, size))


def _results(forward: Forward, squares: Sequence[np.ndarray], device: torch.device) -> list[Arrays]:
    batch = torch.empty((len(squares), *squares[0].shape), dtype=torch.uint8, pin_memory=device.type == "cuda")
    np.stack(squares, out=batch.numpy())
    outputs = forward(batch.to(device, non_blocking=device.type == "cuda"))
    arrays = {name: tensor.cpu().numpy() for name, tensor in outputs.items()}
    return [{name: array[row] for name, array in arrays.items()} for row in range(len(squares))]


def _ahead(workers: Executor, work: Callable[[Any], Result], items: Iterable[Any], most: int) -> Iterator[Result]:
    """`workers.map`, but with no more than `most` results in memory."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(workers.submit(work, item))
        if len(pending) >= most:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
