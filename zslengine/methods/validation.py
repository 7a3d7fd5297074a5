"""Choose among settings on validation classes. It starts from a Task, so it cannot see an unseen label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from zslengine.core.metrics import recognition_figures
from zslengine.core.progress import SILENT, Progress
from zslengine.core.settings import Settings
from zslengine.methods.task import Fit, Task


def hold_out(task: Task, fold: np.ndarray) -> tuple[Task, np.ndarray, np.ndarray]:
    """A task over the seen classes alone, in which `fold` plays unseen; and the fold's features and labels."""
    seen = ~task.unseen
    labels = (seen.cumsum() - 1)[task.labels]
    hidden = fold[task.labels]
    unlabelled = None if task.unlabelled is None else task.features[hidden]
    smaller = Task(task.features[~hidden], labels[~hidden], task.semantics[seen], fold[seen], unlabelled)
    return smaller, task.features[hidden], labels[hidden]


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
        smaller, features, labels = hold_out(task, fold)
        for column, settings in enumerate(candidates):
            progress.advance("Trying settings on validation classes", row * len(candidates) + column, accuracies.size)
            model = fit(smaller, settings, seed=seed, device=device, progress=SILENT)
            accuracies[row, column] = recognition_figures(model.score(features), labels, smaller.unseen)["zsl"]
    means = accuracies.mean(axis=0)
    table = [
        {"settings": tried.model_dump(), "zsl": float(mean)} for tried, mean in zip(candidates, means, strict=True)
    ]
    return candidates[int(means.argmax())], table
