"""Predict the unseen centres from attributes or terms, then align them with unlabelled photos."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from zslengine.core.progress import Progress
from zslengine.methods.common.alignment import align
from zslengine.methods.common.centre_prior import CentreRidge
from zslengine.methods.common.whitened_centres import WhitenedCentres
from zslengine.methods.common.whitening import Whitening, class_means, unit
from zslengine.methods.task import Task
from zslengine.methods.transport.spec import AlignmentSettings

KERNEL_SHARPNESS = 0.4


@dataclass(frozen=True)
class AlignedCentres(WhitenedCentres):
    sizes: np.ndarray  # (unseen classes,) as estimated in the pool; zero without one


def fit(
    task: Task, settings: AlignmentSettings, *, seed: int, device: torch.device, progress: Progress
) -> AlignedCentres:
    return place_centres(task, description_kernel(task.semantics, ~task.unseen), settings, progress)


def description_kernel(semantics: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Gaussian, on square roots: whether a class has an attribute says more than how often it has it."""
    roots = np.sign(semantics) * np.sqrt(np.abs(semantics))
    distances = pdist(unit(roots - roots[seen].mean(axis=0)), "sqeuclidean")
    return np.exp(-KERNEL_SHARPNESS * squareform(distances) / max(np.median(distances), 1e-9))


def place_centres(
    task: Task, kernel: np.ndarray, settings: AlignmentSettings, progress: Progress, bonus: np.ndarray | None = None
) -> AlignedCentres:
    """`bonus` (pool, classes) is any other evidence on the unlabelled photos."""
    whitening = Whitening.fit(task.features, task.labels, settings.shrinkage)
    centres = class_means(whitening(task.features), task.labels, len(kernel))
    seen, unseen = np.flatnonzero(~task.unseen), np.flatnonzero(task.unseen)
    ridge = CentreRidge(kernel[np.ix_(seen, seen)], centres[seen], settings.ridge)
    prior = ridge.prior(kernel[np.ix_(unseen, seen)], kernel[np.ix_(unseen, unseen)])
    centres[unseen], sizes = prior.mean, np.zeros(len(unseen), np.float32)
    if task.unlabelled is not None:
        rivals = seen if settings.pool == "mixed" else seen[:0]
        extra = 0.0 if bonus is None else bonus[:, np.r_[unseen, rivals]]
        centres[unseen], sizes = align(whitening(task.unlabelled), prior, centres[rivals], extra, settings, progress)
    return AlignedCentres(whitening, centres, sizes)
