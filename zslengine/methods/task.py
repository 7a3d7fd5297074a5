"""What a recogniser is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from zslengine.core.files import Arrays


@dataclass(frozen=True)
class Task:
    """All that a method may know. Unseen labels are not here: they reach the evaluator alone."""

    features: np.ndarray  # (training photos, ...)
    labels: np.ndarray  # (training photos,) rows of `semantics`, all of them seen
    semantics: np.ndarray  # (classes, attributes or terms)
    unseen: np.ndarray  # (classes,) flags
    unlabelled: np.ndarray | None  # (test photos, ...) for transductive methods
    # The tables of its other inputs, such as field marks, with the rows of `features`, `unlabelled` and `semantics`.
    photo_tables: Arrays = field(default_factory=dict)
    pool_tables: Arrays = field(default_factory=dict)
    class_tables: Arrays = field(default_factory=dict)


class Scorer(Protocol):
    @property
    def score(self) -> Callable[..., np.ndarray]:
        """From features, and any other photo tables by name, to (photos, classes). Higher is likelier."""


# fit(task, settings, *, seed, device, progress)
Fit = Callable[..., Scorer]


def rows_of(tables: Arrays, rows: np.ndarray) -> Arrays:
    return {name: table[rows] for name, table in tables.items()}
