"""Choose where tensors live, and how precise they are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from zslengine.core.errors import UserError


def pick_device(name: str) -> torch.device:
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0  # its driver may be too old for PyTorch
    kinds = ["cuda"] * bool(cards) + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    name = kinds[0] if name == "auto" else name
    if name not in (*kinds, *(f"cuda:{card}" for card in range(cards))):
        raise UserError(f"PyTorch finds no {name} device here. Use --device auto.")
    device = torch.device(name)
    if device.index is not None:
        torch.cuda.set_device(device)  # or pinning memory would claim some of the first card too
    return device


def title_of_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple's GPU" if device.type == "mps" else "the CPU"


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. PyTorch also emulates it, several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def backbone_precision(device: torch.device) -> torch.dtype:
    """What a frozen backbone multiplies in."""
    name = os.environ.get("ZSL_PRECISION") or ("bfloat16" if has_bfloat16(device) else "float32")
    if name not in ("float32", "bfloat16"):
        raise UserError(f"ZSL_PRECISION is {name!r}. Set it to float32 or bfloat16, or unset it.")
    return torch.float32 if name == "float32" else torch.bfloat16


def training_precision(device: torch.device) -> str:
    """Only CUDA is sure to train faster in half precision."""
    if device.type != "cuda":
        return "float32"
    return "bfloat16" if has_bfloat16(device) else "float16"


@contextmanager
def if_gpu_memory_runs_out(work: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UserError(f"The GPU ran out of memory {work}. {remedy}") from error
