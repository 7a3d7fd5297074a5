"""What is kept of each class's article: how often it uses each term, and its visual phrases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zslengine.birds.phrases.phrase import Phrase
from zslengine.data.term_weights import TermWeights


@dataclass(frozen=True)
class ClassTexts:
    counts: TermWeights
    phrases: list[list[Phrase]]
    claims: np.ndarray  # (classes, marks)

    @property
    def classes(self) -> list[str]:
        return self.counts.classes

    def for_classes(self, classes: Sequence[str]) -> "ClassTexts":
        counts = self.counts.for_classes(classes)
        rows = [self.classes.index(name) for name in classes]
        return ClassTexts(counts, [self.phrases[row] for row in rows], self.claims[rows])
