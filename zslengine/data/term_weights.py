"""How much each term counts in each class's article."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zslengine.core.errors import UserError, some


@dataclass(frozen=True)
class TermWeights:
    classes: list[str]
    terms: list[str]
    weights: np.ndarray  # (classes, terms)

    def for_classes(self, classes: Sequence[str]) -> "TermWeights":
        if lacking := [name for name in classes if name not in self.classes]:
            raise UserError(f"No term weights are stored for {some(lacking)}. Give a folder of articles.")
        weights = self.weights[[self.classes.index(name) for name in classes]]
        used = np.flatnonzero(weights.any(axis=0))
        return TermWeights(list(classes), [self.terms[column] for column in used], weights[:, used])
