"""Predict the unseen centres from attributes or terms, then align them with unlabelled photos."""

import numpy as np
import torch
from scipy.spatial.distance import pdist, squareform

from zslengine.core.progress import Progress
from zslengine.data.splits import Role
from zslengine.methods.common.alignment_settings import AlignmentSettings
from zslengine.methods.common.calibration import fit_centre_calibration
from zslengine.methods.common.centre_placement import AlignedCentres, place_centres, pool_figures
from zslengine.methods.common.whitening import unit
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.methods.transport.model import CalibratedCentres, TransportModel

KERNEL_SHARPNESS = 0.4


def train(trainer: Trainer) -> None:
    settings, aligned = trainer.fit_recogniser(fit)
    training, labels = trainer.plan.split.rows(Role.TRAIN), trainer.plan.split.labels
    photos = aligned.embed(trainer.tables["features"][training])
    calibration = fit_centre_calibration(photos, labels[training], aligned.centres)
    TransportModel(trainer.run).save(CalibratedCentres(aligned.whitening, aligned.centres, calibration))
    trainer.finish(settings, trainer.evaluate(aligned) | pool_figures(trainer, aligned, aligned.sizes))


def fit(
    task: Task, settings: AlignmentSettings, *, seed: int, device: torch.device, progress: Progress
) -> AlignedCentres:
    return place_centres(task, description_kernel(task.semantics, ~task.unseen), settings, progress)


def description_kernel(semantics: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Gaussian, on square roots: whether a class has an attribute says more than how often it has it."""
    roots = np.sign(semantics) * np.sqrt(np.abs(semantics))
    distances = pdist(unit(roots - roots[seen].mean(axis=0)), "sqeuclidean")
    return np.exp(-KERNEL_SHARPNESS * squareform(distances) / max(np.median(distances), 1e-9))
