"""Photos and the seen classes' attributes to a field-marks run."""

from functools import partial
from typing import cast

import numpy as np
import torch

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.marks.evidence import Evidence, gather_evidence
from zslengine.birds.marks.reader import MarkReader
from zslengine.birds.marks.swatches import Swatches, cut_plumage, paint_swatches
from zslengine.birds.marks.vocabulary import agreeing, mark_support
from zslengine.birds.parts.detector import PartDetector
from zslengine.data.anatomy import is_present
from zslengine.data.splits import Role
from zslengine.encoders.cache import View
from zslengine.methods.marks.figures import mark_figures
from zslengine.methods.marks.model import MarksModel
from zslengine.methods.marks.recoloured_photos import measure_recolouring
from zslengine.methods.marks.spec import AttributeTable, MarksSettings
from zslengine.methods.marks.training import fit_calibration, train_mark_reader
from zslengine.methods.model import FindsParts
from zslengine.methods.registry import model_of
from zslengine.methods.trainer import Trainer
from zslengine.store.run import RunFolder
from zslengine.store.tables import write_features

BATCH = 8
SWATCHES = 2000


def train(trainer: Trainer) -> None:
    settings, split = cast(MarksSettings, trainer.plan.settings), trainer.plan.split
    views, training, unseen = trainer.views(), split.rows(Role.TRAIN), split.rows(Role.TEST_UNSEEN)
    support = mark_support(trainer.plan.input(AttributeTable).attributes)[split.labels]
    detector = model_of(cast(RunFolder, trainer.plan.source), FindsParts).detector(trainer.device)
    random = np.random.default_rng(trainer.seed)
    evidence, parts = _look_at(trainer, views, detector)

    plumage = (cut_plumage(views[row].image(), parts[row], random) for row in random.permutation(training)[:SWATCHES])
    swatches = paint_swatches(plumage, random, trainer.device)
    model = MarksModel(trainer.run)
    model.save(_calibrated_reader(trainer, evidence.take(training), support[training], swatches).arrays())
    reader = model.reader(trainer.device)  # so that the figures are those of the stored precision
    probabilities = reader.probabilities(evidence)
    write_features(trainer.run, marks=probabilities)

    sample = random.permutation(unseen[is_present(parts[unseen]).any(axis=1)])[: settings.recoloured_photos]
    figures = mark_figures(probabilities[unseen], support[unseen], support[training])
    sampled = [views[row] for row in sample]
    figures |= measure_recolouring(trainer, detector, reader, sampled, parts[sample], probabilities[sample])
    trainer.finish(settings, figures)


def _look_at(trainer: Trainer, views: list[View], detector: PartDetector) -> tuple[Evidence, np.ndarray]:
    """Every photo's evidence, and its detected parts."""
    features, birds = trainer.features_of(views), trainer.plan.data().bird_boxes()
    whole, parts = features.whole(), np.zeros((len(views), len(ALL_PARTS), 5), np.float32)
    tables: list[torch.Tensor] = []
    for start in range(0, len(views), BATCH):
        trainer.progress.advance("Looking at parts", start, len(views))
        batch = slice(start, start + BATCH)
        patches = features.patches(range(len(views))[batch]).to(trainer.device)
        found = detector.detect(patches, birds[batch])
        evidence = gather_evidence([view.image() for view in views[batch]], whole[batch], patches, found)
        # Keeping thousands of small pieces to join at the end fragments the heap into gigabytes.
        tables = tables or [piece.new_empty(len(views), *piece.shape[1:]) for piece in evidence]
        for table, piece in zip(tables, evidence, strict=True):
            table[batch] = piece
        parts[batch] = found.parts
    return Evidence(*tables), parts


def _calibrated_reader(trainer: Trainer, evidence: Evidence, support: np.ndarray, swatches: Swatches) -> MarkReader:
    """Learn from the training photos' rows. A twin without the validation classes gives the calibration."""
    settings, split = cast(MarksSettings, trainer.plan.settings), trainer.plan.split
    fit = partial(train_mark_reader, swatches=swatches, settings=settings, seed=trainer.seed, progress=trainer.progress)
    reader = fit(evidence, support, name="Field marks")
    if not len(split.folds):
        trainer.notes.append("There are too few seen classes to validate on, so the confidences are not calibrated.")
        return reader
    held_out = split.folds[0][split.labels[split.rows(Role.TRAIN)]]
    twin = fit(evidence.take(np.flatnonzero(~held_out)), support[~held_out], name="Calibration twin")
    reader.calibration = fit_calibration(twin, evidence.take(np.flatnonzero(held_out)), agreeing(support[held_out]))
    return reader
