"""Name a photo after the nearest class centre among whitened features. This imports no torch, so pages can use it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from zslengine.core.files import Arrays
from zslengine.methods.common.whitening import Whitening, unit

PART_WEIGHT = 0.15


def photo_vectors(whole: np.ndarray, parts: np.ndarray | None) -> np.ndarray:
    """The whole bird's feature, then each part's."""
    if parts is None:
        return unit(whole).astype(np.float32)
    return np.hstack([unit(whole), PART_WEIGHT * parts.reshape(len(parts), -1)]).astype(np.float32)


@dataclass(frozen=True)
class WhitenedCentres:
    whitening: Whitening
    centres: np.ndarray  # (classes, width)

    def embed(self, features: np.ndarray) -> np.ndarray:
        return self.whitening(features)

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.embed(features) @ unit(self.centres).T

    def as_linear(self, feature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights (classes, width) and a vector on the feature's own axes, whose product is this photo's scores."""
        centred = feature - self.whitening.mean
        return self._class_weights, centred / np.linalg.norm(self.whitening.damp(centred))

    @cached_property
    def _class_weights(self) -> np.ndarray:
        return self.whitening.damp(unit(self.centres))

    def arrays(self, prefix: str = "") -> Arrays:
        arrays = asdict(self.whitening) | {"centres": self.centres.astype(np.float16)}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def restore(cls, arrays: Arrays, prefix: str = "") -> Self:
        whitening = Whitening(*(arrays[prefix + name] for name in ("mean", "axes", "damping")))
        return cls(whitening, arrays[f"{prefix}centres"].astype(np.float32))
