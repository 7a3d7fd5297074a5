"""Features to a run of a method that the user added."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.methods.one_file.loading import added_method
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer


@dataclass(frozen=True)
class _CheckedScores:
    method: str
    function: Callable[[np.ndarray], Any]
    classes: int

    def score(self, features: np.ndarray) -> np.ndarray:
        scores, expected = np.asarray(self.function(features), float), (len(features), self.classes)
        if scores.shape != expected:
            raise UserError(f"{self.method} gave scores of shape {scores.shape}. Return (photos, classes): {expected}.")
        if not np.isfinite(scores).all():
            raise UserError(f"{self.method} gave scores that are NaN or infinite. Check that its loss did not diverge.")
        return scores


def train(trainer: Trainer) -> None:
    name = trainer.plan.request.method
    method = added_method(name)

    def fit(task: Task, settings: Any, *, seed: int, device: torch.device, progress: Progress) -> _CheckedScores:
        progress.advance(name)
        torch.manual_seed(seed)
        function = method.fit(task, settings, seed=seed, device=str(device))
        if not callable(function):
            raise UserError(f"The fit() of {name} returned {type(function).__name__}. Return a function that scores.")
        return _CheckedScores(name, function, len(task.unseen))

    trainer.notes.append(f"An added method, from a file whose SHA-256 starts with {method.digest[:12]}.")
    trainer.train_recogniser(fit)
