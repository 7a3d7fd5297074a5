"""One feature a part: the backbone's patches, averaged over the part's box and reduced."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from zslengine.birds.parts.regions import pool_regions
from zslengine.data.anatomy import is_present


def pool_parts(patches: Tensor, parts: np.ndarray, grid: int = 1) -> np.ndarray:
    """(photos, parts, grid * grid * width), all zero for a missing part (head to beak, section 3.2)."""
    pooled = pool_regions(patches.float(), torch.as_tensor(parts[..., :4]).float(), grid)
    return pooled.numpy() * is_present(parts)[..., None]


def unit_or_zero(features: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """Give each part's feature unit length, unless the part is missing."""
    length = np.linalg.norm(features, axis=-1, keepdims=True).clip(min=1e-9)
    return features / length * pooled.any(axis=-1, keepdims=True)


@dataclass(frozen=True)
class PartReducer:
    """Principal components of each part's pooled feature."""

    mean: np.ndarray  # (parts, backbone width)
    axes: np.ndarray  # (parts, backbone width, part width)

    grid: ClassVar[int] = 1

    @classmethod
    def fit(cls, pooled: np.ndarray, part_width: int) -> "PartReducer":
        means, axes = [], []
        for features in pooled.swapaxes(0, 1):
            present = features.any(axis=1)
            examples = (features[present] if present.any() else features).astype(np.float64)
            means.append(examples.mean(axis=0))
            centred = examples - means[-1]
            axes.append(np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :part_width])
        return cls(np.array(means, np.float32), np.array(axes, np.float32))

    def __call__(self, pooled: np.ndarray) -> np.ndarray:
        """(photos, parts, part width)"""
        return unit_or_zero(((pooled - self.mean).swapaxes(0, 1) @ self.axes).swapaxes(0, 1), pooled)
