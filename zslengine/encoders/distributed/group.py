"""The processes that share one piece of work, as each of them sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

Item = TypeVar("Item")


@dataclass(frozen=True)
class WorkerGroup:
    """A single process needs no process group."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's stretch. No stretch is longer than the leader's, so its progress can stand for all."""
        start, stop = (-(-len(items) * rank // self.size) for rank in (self.rank, self.rank + 1))
        return items[start:stop]

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def total(self, tensor: Tensor) -> Tensor:
        """The sum over all processes. Gradients pass through it."""
        return _Total.apply(tensor) if self.size > 1 else tensor

    def joined(self, own: list[Item]) -> list[Item]:
        """Every process's items, in the order of their shares."""
        if self.size == 1:
            return own
        shares: list[Any] = [None] * self.size
        distributed.all_gather_object(shares, own)
        return [item for share in shares for item in share]

    def batch_norm(self, layer: nn.BatchNorm2d, maps: Tensor) -> Tensor:
        """`layer` on all the processes' batch. PyTorch's SyncBatchNorm does the same, but on GPUs alone."""
        if not layer.training:
            return nn.BatchNorm2d.forward(layer, maps)
        values, axes = maps.float(), (0, 2, 3)
        count = self.total(values.new_tensor(values[:, 0].numel()))
        mean = self.total(values.sum(axes)) / count
        centred = values - mean[:, None, None]
        variance = self.total(centred.square().sum(axes)) / count
        with torch.no_grad():
            for tracked, latest in ((layer.running_mean, mean), (layer.running_var, variance * count / (count - 1))):
                if tracked is not None and layer.momentum is not None:
                    tracked.lerp_(latest, layer.momentum)
        scale = layer.weight * (variance + layer.eps).rsqrt()
        return (centred * scale[:, None, None] + layer.bias[:, None, None]).to(maps.dtype)


ALONE = WorkerGroup()


class _Total(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tensor: Tensor) -> Tensor:
        total = tensor.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return _Total.forward(context, gradients[0])
