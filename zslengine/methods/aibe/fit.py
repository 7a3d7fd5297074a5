"""Train AIBE's twins."""

import copy

import torch
from torch import Tensor

from zslengine.core.progress import Progress
from zslengine.data.splits import Role
from zslengine.methods.aibe.mapping import write_maps
from zslengine.methods.aibe.model import AibeModel, Twins
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.common.calibration import calibration_rows, fit_temperature
from zslengine.methods.common.centre_training import CentreTrainer, unit_rows
from zslengine.methods.common.centres import TrainedCentres
from zslengine.methods.common.graph_embedding import AttentionalGraphEmbedding, GraphEmbedding
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.store.evaluation import scored_rows
from zslengine.store.tables import write_features


def train(trainer: Trainer) -> None:
    settings, twins = trainer.fit_recogniser(fit, validate_with=fit_with_usa)
    split = trainer.plan.split
    training, test = split.rows(Role.TRAIN), scored_rows(split)
    sample = training[calibration_rows(len(training), len(split.classes))]
    temperature = fit_temperature(trainer.score(twins, sample), split.labels[sample])
    AibeModel(trainer.run).save(twins._replace(temperature=temperature))
    if trainer.plan.source is None:  # otherwise that run has them
        write_features(trainer.run, test=trainer.tables["features"][test])
    write_maps(trainer, twins)
    trainer.finish(settings, trainer.evaluate(twins) | {"without_usa": trainer.figures(twins.without_usa, test)})


def unseen_alignment_loss(unlabelled: Tensor, unseen_centres: Tensor) -> Tensor:
    """USA: each unlabelled photo draws in the unseen centre that is nearest to it (Eq. 15)."""
    cosines = unlabelled @ unseen_centres.T  # (photos, unseen classes)
    return 1 - cosines.max(dim=1).values.mean()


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
