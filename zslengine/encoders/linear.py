"""A frozen linear layer. On a CPU its weights are laid out for the matrix kernel once, rather than at every call."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import linear


class FrozenLinear:
    """Takes (photos, tokens, inputs) in the precision of its weight."""

    def __init__(self, weight: Tensor, bias: Tensor, *, then_gelu: bool = False) -> None:
        self._weight, self._bias, self._then_gelu = weight.contiguous(), bias, then_gelu
        self._kernels: dict[tuple[int, int], Callable[[Tensor], Tensor]] = {}

    def __call__(self, inputs: Tensor) -> Tensor:
        if not inputs.is_cpu or len(inputs) > 1:
            return self._activated(linear(inputs, self._weight, self._bias))
        suited_to = (inputs.shape[1], torch.get_num_threads())
        if suited_to not in self._kernels:
            self._kernels[suited_to] = self._kernel(rows=inputs.shape[1])
        return self._kernels[suited_to](inputs)

    def _kernel(self, rows: int) -> Callable[[Tensor], Tensor]:
        """The operators that torch.compile picks for frozen weights, without its wait or its need for a compiler."""
        weight, bias, onednn, mkl = self._weight, self._bias, torch.ops.mkldnn, torch.ops.mkl
        if torch.backends.mkldnn.is_available():
            if weight.dtype == torch.bfloat16 and onednn._is_mkldnn_bf16_supported():
                packed = onednn._reorder_linear_weight(weight, rows)
                activation, approximation = ("gelu", "none") if self._then_gelu else ("none", "")
                return lambda inputs: onednn._linear_pointwise(inputs, packed, bias, activation, [], approximation)
            if weight.dtype == torch.float32 and torch.backends.mkl.is_available():
                packed = mkl._mkl_reorder_linear_weight(weight, rows)
                return lambda inputs: self._activated(mkl._mkl_linear(inputs, packed, weight, bias, rows))
        return lambda inputs: self._activated(linear(inputs, weight, bias))

    def _activated(self, outputs: Tensor) -> Tensor:
        return torch.ops.aten.gelu_(outputs) if self._then_gelu else outputs
