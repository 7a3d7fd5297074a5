"""How well a photo's field marks fit what a description claims."""

from dataclasses import dataclass, replace

import numpy as np

from zslengine.birds.marks.vocabulary import TRAITS
from zslengine.methods.common.whitened_centres import WhitenedCentres
from zslengine.methods.common.whitening import Whitening

SHRINKAGE = 3


def _in_sight(probabilities: np.ndarray) -> np.ndarray:
    return np.hstack(
        [
            probabilities[:, trait.columns].any(axis=1, keepdims=True).repeat(len(trait.values), axis=1)
            for trait in TRAITS
        ]
    )


@dataclass(frozen=True)
class MarkMatch(WhitenedCentres):
    """Its centres are the classes' claims. Whitening keeps a black crown, nape and back from counting three times."""

    @classmethod
    def fit(cls, probabilities: np.ndarray, claims: np.ndarray) -> "MarkMatch":
        usual = (probabilities.sum(axis=0) / _in_sight(probabilities).sum(axis=0).clip(min=1)).astype(np.float32)
        filled = np.where(_in_sight(probabilities), probabilities, usual)
        return cls(replace(Whitening.fit(filled, np.zeros(len(filled), int), SHRINKAGE), mean=usual), claims)

    def embed(self, features: np.ndarray) -> np.ndarray:
        return self.whitening(self.filled(features))

    def filled(self, probabilities: np.ndarray) -> np.ndarray:
        """A hidden part counts neither way."""
        return np.where(_in_sight(probabilities), probabilities, self.whitening.mean)
