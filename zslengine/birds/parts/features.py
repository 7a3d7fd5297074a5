"""One feature a part: the backbone's patches, averaged over the part's box and reduced."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

GRID = 3  # the side of head to beak's region pooling


class BirdCrop(NamedTuple):
    """One bird, as a backbone sees it."""

    whole: np.ndarray  # (1, width)
    pooled: Callable[[int], np.ndarray]  # from a grid's side to (1, parts, grid * grid * width)


class StoredParts(NamedTuple):
    """Relative to the bird's box. Only photos that came without annotations have the last three."""

    parts: np.ndarray  # (photos, parts, 5)
    keypoints: np.ndarray | None = None
    birds: np.ndarray | None = None  # (photos, 4) in pixels
    has_bird: np.ndarray | None = None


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
