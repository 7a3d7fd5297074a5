"""What a method is given, and what it gives back."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch

from zslengine.core.progress import Progress


@dataclass(frozen=True)
class Task:
    """All that a method may know. Unseen labels are not here: they reach the evaluator alone."""

    features: np.ndarray  # (training photos, ...)
    labels: np.ndarray  # (training photos,) rows of `semantics`, all of them seen
    semantics: np.ndarray  # (classes, attributes or terms)
    unseen: np.ndarray  # (classes,) flags
    unlabelled: np.ndarray | None  # (test photos, ...) for transductive methods


class Model(Protocol):
    def score(self, features: np.ndarray) -> np.ndarray:
        """(photos, classes); higher is likelier."""


class Fit(Protocol):
    def __call__(self, task: Task, settings: Any, *, seed: int, device: torch.device, progress: Progress) -> Model: ...
