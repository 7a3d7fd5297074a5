"""Damp the directions in which photos of one class differ, such as pose and background."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# Beyond this many directions the spread is all but even, and a run need not store them.
RANK = 256


def class_means(features: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """Zero for a class with no photo."""
    sums = np.zeros((classes, features.shape[1]), np.float32)
    np.add.at(sums, labels, features)
    return sums / np.bincount(labels, minlength=classes).clip(min=1)[:, None].astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


@dataclass(frozen=True)
class Whitening:
    mean: np.ndarray  # (width,)
    axes: np.ndarray  # (rank, width) directions in 8 bits, which keeps a run small
    damping: np.ndarray  # (rank,) the share taken off along each axis

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, shrinkage: float) -> "Whitening":
        residuals = features - class_means(features, labels, labels.max() + 1)[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        spreads = np.sqrt(variances.clip(min=0) + shrinkage * variances.mean() + 1e-12)[-RANK:]
        kept = axes.T[-RANK:]
        coarse = np.round(127 * kept / np.abs(kept).max(axis=1, keepdims=True)).astype(np.int8)
        return cls(features.mean(axis=0), coarse, 1 - spreads[0] / spreads)

    def damp(self, vectors: np.ndarray) -> np.ndarray:
        """The linear map alone. It is symmetric, so it also takes a class's weights back to the features' own axes."""
        return vectors - (vectors @ self._unit_axes.T * self.damping) @ self._unit_axes

    def undamp(self, vectors: np.ndarray) -> np.ndarray:
        return vectors + (vectors @ self._unit_axes.T * self.damping / (1 - self.damping)) @ self._unit_axes

    def as_linear(self, centres: np.ndarray, feature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights and a vector on the feature's own axes, whose product is `centres` times the whitened feature."""
        centred = feature - self.mean
        return self.damp(centres), centred / max(np.linalg.norm(self.damp(centred)), 1e-9)

    @cached_property
    def _unit_axes(self) -> np.ndarray:
        return unit(self.axes.astype(np.float32))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return unit(self.damp(features - self.mean))
