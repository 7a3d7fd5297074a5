"""Recognise classes from articles, through their terms and their visual phrases.

A photo's row ends with its field marks, and a class's with its claims.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from zslengine.core.progress import Progress
from zslengine.core.settings.transport import PhrasesSettings
from zslengine.data.marks import MARKS
from zslengine.methods.interface import Task
from zslengine.methods.mark_match import MarkMatch
from zslengine.methods.transport import AlignedCentres, place_centres
from zslengine.text.description_space import likeness


@dataclass(frozen=True)
class PhraseModel:
    appearance: AlignedCentres
    marks: MarkMatch
    mark_weight: float

    def score(self, features: np.ndarray) -> np.ndarray:
        vectors, chances = _apart(features)
        return self.appearance.score(vectors) + self.mark_weight * self.marks.score(chances)


def fit(task: Task, settings: PhrasesSettings, *, seed: int, device: torch.device, progress: Progress) -> PhraseModel:
    vectors, chances = _apart(task.features)
    marks, pool, bonus = MarkMatch.fit(chances, _apart(task.semantics)[1]), None, None
    if task.unlabelled is not None:
        pool, pool_chances = _apart(task.unlabelled)
        bonus = settings.mark_weight * marks.score(pool_chances)
    kernel = likeness(task.semantics, task.semantics, settings.phrase_weight)
    appearance = place_centres(replace(task, features=vectors, unlabelled=pool), kernel, settings, progress, bonus)
    return PhraseModel(appearance, marks, settings.mark_weight)


def _apart(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, [-len(MARKS)], axis=1)
