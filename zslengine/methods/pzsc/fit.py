"""Train head to beak's model."""

import torch

from zslengine.birds.anatomy import ANATOMIES
from zslengine.core.metrics import recognition_figures
from zslengine.core.progress import Progress
from zslengine.data.splits import Role
from zslengine.methods.common.bilinear import LeastSquares
from zslengine.methods.inputs.descriptions import Terms
from zslengine.methods.pzsc import alternating, convex
from zslengine.methods.pzsc.model import PartClassifiers, PzscModel
from zslengine.methods.pzsc.regions import RegionFit
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.store.tables import write_terms


def train(trainer: Trainer) -> None:
    plan, split, model = trainer.plan, trainer.plan.split, PzscModel(trainer.run)
    if plan.settings.needs_patches and plan.source:
        settings, whole = trainer.fit_recogniser(RegionFit(fit, plan.source))
        model.save_encoder(whole.encoder)
        trainer.tables["features"], classifiers = whole.encoder(trainer.tables["features"]), whole.classifiers
    else:
        settings, classifiers = trainer.fit_recogniser(fit)
        if plan.source is None:
            trainer.notes.append("The part features came ready-made, so boxes and part_features had no effect.")
    write_terms(trainer.run, plan.input(Terms).text)
    model.save(classifiers)

    unseen = split.rows(Role.TEST_UNSEEN)
    scores = zip(
        ANATOMIES[split.dataset].parts, classifiers.part_scores(trainer.tables["features"][unseen]), strict=True
    )
    by_part = {part: recognition_figures(own, split.labels[unseen], split.unseen)["zsl"] for part, own in scores}
    trainer.finish(settings, trainer.evaluate(classifiers) | {"zsl_by_part": by_part})


def fit(task: Task, settings: PzscSettings, *, seed: int, device: torch.device, progress: Progress) -> PartClassifiers:
    """Minimise Eq. 3. Features are (photos, parts, part width)."""
    squares, parts = LeastSquares(task.features, task, settings.variance_weight, device), task.features.shape[1]
    text = torch.as_tensor(task.semantics[~task.unseen]).to(squares.gram)
    if settings.solver == "convex":
        factors = [*convex.solve(squares, text, parts, settings, progress)]
    else:
        wx, wt = alternating.solve(squares, text, parts, settings, seed, progress)
        factors = [wx, text.new_ones(parts, text.shape[1]), wt]
    return PartClassifiers(task.semantics, task.unseen, *(factor.float().cpu().numpy() for factor in factors))
