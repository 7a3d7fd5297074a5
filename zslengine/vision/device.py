"""Choose where tensors live."""

import torch

from zslengine.core.errors import UserError


def pick_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available.get(name):
        raise UserError(f"PyTorch finds no {name} device here. Use --device auto.")
    return torch.device(name)
