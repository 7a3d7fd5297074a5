"""Which classes a recogniser gets right, and what it takes the others for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from zslengine.data.dataset import UNLABELLED
from zslengine.store.evaluation import Evaluation

# Both have a space, which no run's name has.
CLASS, SEEN = "Class name", "In training"


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    unseen: np.ndarray  # (classes,) flags
    counts: np.ndarray  # (classes, classes) photos of the row's class that were given the column's name

    @classmethod
    def of(cls, evaluation: Evaluation, *, generalised: bool) -> "Confusion":
        """Generalised: all test photos, named among all classes. Otherwise unseen photos among unseen classes."""
        split = evaluation.split
        counts = np.zeros((len(split.classes),) * 2, int)
        known, named = evaluation.labels != UNLABELLED, evaluation.among_all if generalised else evaluation.among_unseen
        np.add.at(counts, (evaluation.labels[known], named[known]), 1)
        kept = np.flatnonzero(split.unseen | generalised)
        names = split.names
        return cls([names[at] for at in kept], split.unseen[kept], counts[np.ix_(kept, kept)])

    @property
    def shares(self) -> np.ndarray:
        """Each row in percent, or NaN for a class with no test photo."""
        photos = self.counts.sum(axis=1, keepdims=True)
        return 100 * self.counts / np.where(photos > 0, photos, np.nan)

    def commonest(self, count: int) -> pd.DataFrame:
        wrong = self.counts * (1 - np.eye(len(self.classes), dtype=int))
        places = np.argsort(-wrong, axis=None, kind="stable")[: min(count, np.count_nonzero(wrong))]
        true, named = np.unravel_index(places, wrong.shape)
        names = np.array(self.classes, object)
        return pd.DataFrame(
            {
                "Class": names[true],
                "Taken for": names[named],
                "Photos": wrong[true, named],
                "% of class": self.shares[true, named],
            }
        )


def accuracy_by_class(confusions: Mapping[str, Confusion]) -> pd.DataFrame:
    """A row a class and a column a run, the first run's hardest classes first."""
    rows: dict[tuple[str, str], dict[str, float]] = {}
    for run, confusion in confusions.items():
        for name, unseen, accuracy in zip(
            confusion.classes, confusion.unseen, confusion.shares.diagonal(), strict=True
        ):
            if not np.isnan(accuracy):
                rows.setdefault((name, "unseen" if unseen else "seen"), {})[run] = accuracy
    table = pd.DataFrame(
        [{CLASS: name, SEEN: seen, **accuracies} for (name, seen), accuracies in rows.items()],
        columns=[CLASS, SEEN, *confusions],
    )
    return table.sort_values(list(confusions), ignore_index=True)
