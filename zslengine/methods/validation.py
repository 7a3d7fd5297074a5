"""Choose among settings on validation classes. It starts from a Task, so it cannot see an unseen label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from zslengine.core.metrics import recognition_figures
from zslengine.core.progress import SILENT, Progress
from zslengine.core.settings import Settings
from zslengine.methods.task import Fit, Task, rows_of


def hold_out(task: Task, fold: np.ndarray) -> tuple[Task, np.ndarray, np.ndarray]:
    """A task over the seen classes alone, in which `fold` plays unseen; and the fold's rows and labels."""
    seen, hidden = ~task.unseen, fold[task.labels]
    labels, pooled = (seen.cumsum() - 1)[task.labels], task.unlabelled is not None
    smaller = Task(
        task.features[~hidden], labels[~hidden], task.semantics[seen], fold[seen],
        task.features[hidden] if pooled else None, rows_of(task.photo_tables, ~hidden),
        rows_of(task.photo_tables, hidden) if pooled else {}, rows_of(task.class_tables, seen),
    )  # fmt: skip
    return smaller, hidden, labels[hidden]


def choose_settings(
    fit: Fit,
    task: Task,
    candidates: Sequence[Settings],
    folds: Sequence[np.ndarray],
    *,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> tuple[Settings, list[dict[str, Any]]]:
    """The candidate with the best mean accuracy over the folds, and every candidate's accuracy."""
    accuracies = np.zeros((len(folds), len(candidates)))
    for row, fold in enumerate(folds):
        smaller, hidden, labels = hold_out(task, fold)
        for column, settings in enumerate(candidates):
            progress.advance("Trying settings on validation classes", row * len(candidates) + column, accuracies.size)
            model = fit(smaller, settings, seed=seed, device=device, progress=SILENT)
            scores = model.score(task.features[hidden], **rows_of(task.photo_tables, hidden))
            accuracies[row, column] = recognition_figures(scores, labels, smaller.unseen)["zsl"]
    means = accuracies.mean(axis=0)
    table = [
        {"settings": tried.model_dump(), "zsl": float(mean)} for tried, mean in zip(candidates, means, strict=True)
    ]
    return candidates[int(means.argmax())], table
