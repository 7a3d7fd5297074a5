"""The exact neighbour search behind a layout, on the job's device."""

import numpy as np
import torch

from zslengine.maps.neighbours import COSINES_AT_ONCE


def nearest_on(
    device: torch.device, queries: np.ndarray, points: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """As `nearness.nearest`, which pages use since it needs no torch."""
    columns = torch.as_tensor(points, device=device).T
    chunks = torch.as_tensor(queries).split(max(1, COSINES_AT_ONCE // len(points)))
    found = [(chunk.to(device) @ columns).topk(min(count, len(points))) for chunk in chunks]
    cosines, rows = (torch.cat(pieces).cpu().numpy() for pieces in zip(*found, strict=True))
    return rows, cosines
