"""Whole photos to a locator run, measured together with the detector that it feeds."""

from typing import Any, cast

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.metrics import FIGURES, box_overlaps, percent
from zslengine.core.settings.detectors import LocatorSettings
from zslengine.data.dataset import Dataset
from zslengine.data.parts import to_pixels
from zslengine.data.splits import Role
from zslengine.pipelines.stage import Stage
from zslengine.pipelines.stored_models import part_detector
from zslengine.pipelines.train_detector import keypoint_figures
from zslengine.runs.run import Run
from zslengine.vision.cache import View
from zslengine.vision.locator import BIRD_FROM, Locator, train_locator

# One training photo in this many is shown a second time as a tight crop, as users often upload them.
CROP_EVERY = 4


def train_locator_run(stage: Stage) -> None:
    settings = cast(LocatorSettings, stage.plan.candidates[0])
    dataset, split, detector = stage.plan.data(), stage.plan.split, cast(Run, stage.plan.source)
    role_of = dict(zip(split.paths, split.roles, strict=True))
    training, unseen = (
        [row for row, path in enumerate(dataset.paths) if role_of.get(path) == role]
        for role in (Role.TRAIN, Role.TEST_UNSEEN)
    )
    if not training or not unseen:
        raise UserError(f"{dataset.folder} lacks training or unseen photos of {detector.name}. Give more photos.")
    order = np.random.default_rng(stage.seed).permutation(len(stage.plan.not_birds))
    held_out, not_birds = (
        stage.features_of([View(stage.plan.not_birds[at]) for at in share])
        for share in np.split(order, [len(order) // 5])
    )

    cropped = training[::CROP_EVERY]
    views = [View(dataset.file(row)) for row in training] + [
        View(dataset.file(row), dataset.bird_boxes()[row]) for row in cropped
    ]
    boxes = np.vstack(
        [dataset.bird_boxes()[training] / _sizes(dataset, training), np.tile([0, 0, 1, 1], (len(cropped), 1))]
    )
    locator = train_locator(
        stage.features_of(views),
        boxes.clip(0, 1),
        not_birds,
        settings,
        seed=stage.seed,
        device=stage.device,
        progress=stage.progress,
    )
    stage.run.write_arrays("weights", locator.arrays())
    figures = _measure(stage, locator, detector, unseen)
    figures["false_alarms"] = percent(locator.bird_score(locator.locate_all(held_out)) >= BIRD_FROM)
    figures["test_photos_without_bird"] = len(held_out)
    stage.finish(settings, dict.fromkeys(FIGURES) | figures, photos=f"whole {dataset.name} photos")


def _measure(stage: Stage, locator: Locator, detector: Run, rows: list[int]) -> dict[str, Any]:
    """Locate, crop and detect, as for an upload. A bird that is not found misses all its keypoints."""
    dataset = stage.plan.data()
    located = locator.locate_all(stage.features_of([View(dataset.file(row)) for row in rows]))
    birds, is_found = located.boxes * _sizes(dataset, rows), locator.bird_score(located) >= BIRD_FROM
    crops = stage.features_of([View(dataset.file(row), box) for row, box in zip(rows, birds, strict=True)])
    head = part_detector(detector, stage.device)
    found = [head.detect(crops.patches([at]), birds[[at]]).keypoints for at in range(len(rows))]
    keypoints = to_pixels(np.vstack(found), birds)
    keypoints[~is_found] = np.nan
    annotated = dataset.bird_boxes()[rows]
    figures = keypoint_figures(head.anatomy, keypoints, dataset.annotated_keypoints()[rows], annotated)
    return figures | {"box_iou": float(box_overlaps(birds, annotated).mean()), "birds_found": percent(is_found)}


def _sizes(dataset: Dataset, rows: list[int]) -> np.ndarray:
    """(photos, 4): width, height, width, height."""
    return np.tile([View(dataset.file(row)).photo().size for row in rows], 2)
