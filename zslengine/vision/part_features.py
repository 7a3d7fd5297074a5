"""One feature a part: the backbone's patches, averaged over the part's box and reduced."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zslengine.data.parts import is_present


def pool_parts(patches: Tensor, parts: np.ndarray) -> np.ndarray:
    """(photos, parts, width). A patch counts by how much of it lies inside the box."""
    photos, rows, columns, _ = patches.shape
    down = _overlap(parts[..., 1], parts[..., 3], rows)
    across = _overlap(parts[..., 0], parts[..., 2], columns)
    weights = (down[..., :, None] * across[..., None, :]).reshape(photos, -1, rows * columns)
    # In torch, since NumPy's idle threads would compete with the keypoint head's between batches.
    return (torch.from_numpy(weights).float() @ patches.float().flatten(1, 2)).numpy()


def _overlap(start: np.ndarray, end: np.ndarray, cells: int) -> np.ndarray:
    edges = np.linspace(0, 1, cells + 1)
    covered = (np.minimum(end[..., None], edges[1:]) - np.maximum(start[..., None], edges[:-1])).clip(min=0)
    return covered / covered.sum(axis=-1, keepdims=True).clip(min=1e-9)


@dataclass(frozen=True)
class PartReducer:
    """Principal components of each part's pooled feature."""

    mean: np.ndarray  # (parts, backbone width)
    axes: np.ndarray  # (parts, backbone width, part width)

    @classmethod
    def fit(cls, pooled: np.ndarray, parts: np.ndarray, part_width: int) -> "PartReducer":
        means, axes = [], []
        for features, present in zip(pooled.swapaxes(0, 1), is_present(parts).T, strict=True):
            examples = (features[present] if present.any() else features).astype(np.float64)
            means.append(examples.mean(axis=0))
            centred = examples - means[-1]
            axes.append(np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :part_width])
        return cls(np.array(means, np.float32), np.array(axes, np.float32))

    def __call__(self, pooled: np.ndarray, parts: np.ndarray) -> np.ndarray:
        """(photos, parts, part width): unit length, or zero for a missing part (head to beak, section 3.2)."""
        reduced = ((pooled - self.mean).swapaxes(0, 1) @ self.axes).swapaxes(0, 1)
        length = np.linalg.norm(reduced, axis=-1, keepdims=True).clip(min=1e-9)
        return reduced / length * is_present(parts)[..., None]
