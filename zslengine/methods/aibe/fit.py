"""AIBE's semantic stage (Yao et al., 2020): learn where each class's photos lie from its description."""

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zslengine.core.progress import Progress
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.common.centre_training import CentreTrainer, TrainedCentres, unit_rows
from zslengine.methods.common.graph_embedding import AttentionalGraphEmbedding, GraphEmbedding
from zslengine.methods.task import Task


def unseen_alignment_loss(unlabelled: Tensor, unseen_centres: Tensor) -> Tensor:
    """USA: each unlabelled photo draws in the unseen centre that is nearest to it (Eq. 15)."""
    cosines = unlabelled @ unseen_centres.T  # (photos, unseen classes)
    return 1 - cosines.max(dim=1).values.mean()


class Twins(NamedTuple):
    without_usa: TrainedCentres
    with_usa: TrainedCentres

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.with_usa.score(features)


def fit(task: Task, settings: AibeSettings, *, seed: int, device: torch.device, progress: Progress) -> Twins:
    """The twins share their start and the warm-up, so USA is all that differs between them."""
    trainer = _warmed_up(task, settings, seed, device, progress)
    without_usa = copy.deepcopy(trainer).finish(0, "without USA", progress)
    return Twins(without_usa, trainer.finish(settings.usa_weight, "with USA", progress))


def fit_with_usa(
    task: Task, settings: AibeSettings, *, seed: int, device: torch.device, progress: Progress
) -> TrainedCentres:
    """The second twin alone, which is all that validation looks at."""
    return _warmed_up(task, settings, seed, device, progress).finish(settings.usa_weight, "with USA", progress)


def _warmed_up(
    task: Task, settings: AibeSettings, seed: int, device: torch.device, progress: Progress
) -> CentreTrainer:
    unlabelled = unit_rows(task.unlabelled, device)
    trainer = CentreTrainer(
        task,
        settings,
        lambda centres: unseen_alignment_loss(unlabelled, centres),
        seed=seed,
        device=device,
        network=AttentionalGraphEmbedding if settings.embedding == "agae" else GraphEmbedding,
        neighbours=0 if settings.embedding == "fce" else settings.neighbours,
        edge_weight=settings.edge_weight,
    )
    trainer.warm_up(progress)
    return trainer
