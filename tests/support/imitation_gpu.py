"""PyTorch's meta device as a stand-in for a GPU. It holds no values, so this shows placement and nothing more."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

META = torch.device("meta")
OUT_OF_MEMORY = [  # as CUDA says it, and Apple's GPU in two ways
    torch.OutOfMemoryError(),
    RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GiB, max allowed: 9.1 GiB)."),
    RuntimeError("Invalid buffer size: 12.00 GiB"),
]
aten = torch.ops.aten
_MAY_MIX = (aten.copy_, aten.index, aten.index_put_, aten.index_put)


class ImitationGpu(TorchDispatchMode):
    """Refuses to mix devices, as CUDA does. Whatever is fetched from the device is a half."""

    def __init__(self):
        super().__init__()
        self.products_on = set()

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        options, name = options or {}, operator.overloadpacket
        tensors = [leaf for leaf in tree_leaves((arguments, options)) if isinstance(leaf, torch.Tensor)]
        devices = {tensor.device for tensor in tensors if tensor.ndim}
        assert len(devices) < 2 or name in _MAY_MIX, f"{operator} mixes devices"
        if name in (aten.mm, aten.addmm, aten.bmm, aten.convolution):
            self.products_on |= devices
        if name is aten._to_copy and tensors[0].is_meta and options.get("device") == torch.device("cpu"):
            return torch.full(tensors[0].shape, 0.5).to(options.get("dtype") or tensors[0].dtype)
        if name is aten._local_scalar_dense and tensors[0].is_meta:
            return 0.5 if tensors[0].is_floating_point() else 0
        return operator(*arguments, **options)
