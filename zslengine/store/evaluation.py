"""What a recogniser answered on the test and unlabelled photos, kept so that pages need no model."""

from dataclasses import dataclass

import numpy as np

from zslengine.core.metrics import best_among, seen_unseen_curve
from zslengine.data.dataset import UNLABELLED
from zslengine.data.splits import Role, Split
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

CURVE_POINTS = 300


@dataclass(frozen=True)
class Evaluation:
    split: Split
    labels: np.ndarray  # (scored photos,) rows of `split.classes`, as are the next two; or UNLABELLED
    among_all: np.ndarray
    among_unseen: np.ndarray
    curve: np.ndarray  # (points, 2) unseen and seen accuracy from 0 to 1; empty without test photos of both


def scored_rows(split: Split) -> np.ndarray:
    return split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN, Role.UNLABELLED)


def write_evaluation(run: RunFolder, split: Split, scores: np.ndarray) -> None:
    """`scores` are (scored photos, classes)."""
    curve = np.empty((0, 2))
    if len(split.rows(Role.TEST_SEEN)) and len(split.rows(Role.TEST_UNSEEN)):
        labels = split.labels[scored_rows(split)]
        known = labels != UNLABELLED
        curve = np.column_stack(seen_unseen_curve(scores[known], labels[known], split.unseen))
        curve = curve[np.unique(np.linspace(0, len(curve) - 1, CURVE_POINTS).astype(int))]
    answers = {"among_all": scores.argmax(axis=1), "among_unseen": best_among(scores, split.unseen)}
    arrays = {name: answer.astype(np.int32) for name, answer in answers.items()}
    run.write_arrays("evaluation", arrays | {"curve": curve.astype(np.float32)})


def read_evaluation(run: RunFolder) -> Evaluation:
    """For AIBE, that of the twin with USA."""
    split = read_split(run)
    return Evaluation(split, split.labels[scored_rows(split)], **run.read_arrays("evaluation"))
