"""Choose where tensors live, and how precise they are."""

import torch

from zslengine.core.errors import UserError


def pick_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available.get(name):
        raise UserError(f"PyTorch finds no {name} device here. Use --device auto.")
    return torch.device(name)


def fastest_precision(device: torch.device) -> str:
    """Only CUDA is sure to gain from half precision. Most CPUs emulate it, several times slower."""
    if device.type != "cuda":
        return "float32"
    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
