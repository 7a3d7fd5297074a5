"""Photos and the seen classes' attributes to a field-marks run."""

from typing import cast

import numpy as np
import torch
from PIL import Image

from zslengine.analysis.mark_figures import mark_figures
from zslengine.core.metrics import FIGURES
from zslengine.core.settings.marks import MarksSettings
from zslengine.data.marks import agreeing, mark_support
from zslengine.data.parts import ALL_PARTS, is_present
from zslengine.data.splits import Role
from zslengine.pipelines.recoloured_photos import measure_recolouring
from zslengine.pipelines.stage import Stage
from zslengine.pipelines.stored_models import part_detector
from zslengine.runs.run import Run
from zslengine.runs.tables import write_features
from zslengine.vision.cache import View
from zslengine.vision.field_marks import MarkReader
from zslengine.vision.mark_evidence import Evidence, gather_evidence
from zslengine.vision.mark_training import fit_calibration, train_mark_reader
from zslengine.vision.part_detector import PartDetector
from zslengine.vision.swatches import Swatches, cut_plumage, paint_swatches

BATCH = 8
SWATCHES = 2000


def train_marks(stage: Stage) -> None:
    settings, split = cast(MarksSettings, stage.plan.candidates[0]), stage.plan.split
    views, training, unseen = stage.views(), split.rows(Role.TRAIN), split.rows(Role.TEST_UNSEEN)
    support = mark_support(cast(np.ndarray, stage.plan.data().attributes))[split.labels]
    detector, random = part_detector(cast(Run, stage.plan.source), stage.device), np.random.default_rng(stage.seed)
    evidence, parts = _look_at(stage, views, detector)

    plumage = (cut_plumage(views[row].image(), parts[row], random) for row in random.permutation(training)[:SWATCHES])
    swatches = paint_swatches(plumage, random, stage.device)
    weights = _calibrated_reader(stage, evidence.take(training), support[training], swatches).arrays()
    reader = MarkReader.restore(weights, stage.device)  # so that the figures are those of the stored precision
    chances = reader.chances(evidence)
    stage.run.write_arrays("weights", weights)
    write_features(stage.run, marks=chances)

    def chances_of(images: list[Image.Image]) -> np.ndarray:
        whole, patches = stage.backbone(images)
        found = detector.detect(patches, np.array([(0.0, 0.0, *image.size) for image in images]))
        return reader.read(images, whole, patches, found).chances

    sample = random.permutation(unseen[is_present(parts[unseen]).any(axis=1)])[: settings.recoloured_photos]
    figures = mark_figures(chances[unseen], support[unseen], support[training]) | measure_recolouring(
        [views[row] for row in sample], parts[sample], chances[sample], chances_of, stage.seed, stage.progress
    )
    stage.finish(settings, dict.fromkeys(FIGURES) | figures)


def _look_at(stage: Stage, views: list[View], detector: PartDetector) -> tuple[Evidence, np.ndarray]:
    """Every photo's evidence, and its detected parts."""
    features, birds = stage.features_of(views), stage.plan.data().bird_boxes()
    whole, parts = features.whole(), np.zeros((len(views), len(ALL_PARTS), 5), np.float32)
    tables: list[torch.Tensor] = []
    for start in range(0, len(views), BATCH):
        stage.progress.advance("Looking at parts", start, len(views))
        batch = slice(start, start + BATCH)
        patches = features.patches(range(len(views))[batch]).to(stage.device)
        found = detector.detect(patches, birds[batch])
        evidence = gather_evidence([view.image() for view in views[batch]], whole[batch], patches, found)
        # Keeping thousands of small pieces to join at the end fragments the heap into gigabytes.
        tables = tables or [piece.new_empty(len(views), *piece.shape[1:]) for piece in evidence]
        for table, piece in zip(tables, evidence, strict=True):
            table[batch] = piece
        parts[batch] = found.parts
    return Evidence(*tables), parts


def _calibrated_reader(stage: Stage, evidence: Evidence, support: np.ndarray, swatches: Swatches) -> MarkReader:
    """Learn from the training photos' rows. A twin without the validation classes gives the calibration."""
    settings, split = cast(MarksSettings, stage.plan.candidates[0]), stage.plan.split

    def trained(rows: np.ndarray, name: str) -> MarkReader:
        return train_mark_reader(
            evidence.take(rows), support[rows], swatches, settings, name=name, seed=stage.seed, progress=stage.progress
        )

    reader = trained(np.arange(len(support)), "Field marks")
    if not len(split.folds):
        stage.notes.append("There are too few seen classes to validate on, so the confidences are not calibrated.")
        return reader
    held_out = split.folds[0][split.labels[split.rows(Role.TRAIN)]]
    twin = trained(np.flatnonzero(~held_out), "Calibration twin")
    reader.calibration = fit_calibration(twin, evidence.take(np.flatnonzero(held_out)), agreeing(support[held_out]))
    return reader
