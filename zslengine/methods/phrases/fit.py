"""Recognise classes from articles, through their terms and their visual phrases.

A photo's row ends with its field marks, and a class's with its claims.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.core.progress import Progress
from zslengine.methods.phrases.description_space import similarity
from zslengine.methods.phrases.mark_match import MarkMatch
from zslengine.methods.task import Task
from zslengine.methods.transport.fit import AlignedCentres, place_centres
from zslengine.methods.transport.spec import PhrasesSettings


@dataclass(frozen=True)
class PhraseModel:
    appearance: AlignedCentres
    marks: MarkMatch
    mark_weight: float

    def score(self, features: np.ndarray) -> np.ndarray:
        vectors, probabilities = _apart(features)
        return self.appearance.score(vectors) + self.mark_weight * self.marks.score(probabilities)


def fit(task: Task, settings: PhrasesSettings, *, seed: int, device: torch.device, progress: Progress) -> PhraseModel:
    vectors, probabilities = _apart(task.features)
    marks, pool, bonus = MarkMatch.fit(probabilities, _apart(task.semantics)[1]), None, None
    if task.unlabelled is not None:
        pool, pool_probabilities = _apart(task.unlabelled)
        bonus = settings.mark_weight * marks.score(pool_probabilities)
    kernel = similarity(task.semantics, task.semantics, settings.phrase_weight)
    appearance = place_centres(replace(task, features=vectors, unlabelled=pool), kernel, settings, progress, bonus)
    return PhraseModel(appearance, marks, settings.mark_weight)


def _apart(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, [-len(MARKS)], axis=1)
