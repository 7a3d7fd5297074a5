"""How well a photo's field marks fit what a description claims."""

from dataclasses import dataclass, replace

import numpy as np

from zslengine.data.marks import TRAITS
from zslengine.methods.whitened_centres import WhitenedCentres
from zslengine.methods.whitening import Whitening

SHRINKAGE = 3


def _in_sight(chances: np.ndarray) -> np.ndarray:
    return np.hstack(
        [chances[:, trait.columns].any(axis=1, keepdims=True).repeat(len(trait.values), axis=1) for trait in TRAITS]
    )


@dataclass(frozen=True)
class MarkMatch(WhitenedCentres):
    """Its centres are the classes' claims. Whitening keeps a black crown, nape and back from counting three times."""

    @classmethod
    def fit(cls, chances: np.ndarray, claims: np.ndarray) -> "MarkMatch":
        usual = (chances.sum(axis=0) / _in_sight(chances).sum(axis=0).clip(min=1)).astype(np.float32)
        filled = np.where(_in_sight(chances), chances, usual)
        return cls(replace(Whitening.fit(filled, np.zeros(len(filled), int), SHRINKAGE), mean=usual), claims)

    def embed(self, features: np.ndarray) -> np.ndarray:
        """A hidden part counts neither way."""
        return self.whitening(np.where(_in_sight(features), features, self.whitening.mean))
