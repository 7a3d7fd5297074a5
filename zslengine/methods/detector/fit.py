"""Data to a detector run: the part detector, and the feature table that other runs train on."""

from typing import cast

import numpy as np
import torch

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.detector import PartDetector
from zslengine.birds.parts.features import PartReducer, StoredParts
from zslengine.birds.parts.figures import keypoint_figures
from zslengine.birds.parts.regions import SAME_PART_IOU, pool_parts
from zslengine.core.metrics import box_overlaps, percent
from zslengine.data.anatomy import Anatomy, is_present, to_pixels, to_relative
from zslengine.data.dataset import OWN
from zslengine.data.splits import Role
from zslengine.encoders.cache import CachedFeatures
from zslengine.encoders.heads import train_head
from zslengine.methods.detector.model import DetectorModel, DetectorWeights
from zslengine.methods.detector.own_birds import detect_own_birds
from zslengine.methods.detector.spec import DetectorSettings
from zslengine.methods.trainer import Trainer
from zslengine.store.evaluation import scored_rows

BATCH = 32


def train(trainer: Trainer) -> None:
    if trainer.plan.split.dataset == OWN:
        detect_own_birds(trainer)
        return
    settings = cast(DetectorSettings, trainer.plan.settings)
    dataset, split = trainer.plan.data(), trainer.plan.split
    anatomy, birds, training = ANATOMIES[dataset.name], dataset.bird_boxes(), split.rows(Role.TRAIN)
    annotated, features = to_relative(dataset.annotated_keypoints(), birds), trainer.crop_features()
    detector = fit_detector(trainer, features, training, annotated, birds, anatomy)

    batches = []
    for start in range(0, len(features), BATCH):
        trainer.progress.advance("Finding parts", start, len(features))
        patches = features.patches(range(len(features))[start : start + BATCH])
        found = detector.detect(patches, birds[start : start + BATCH])
        batches.append((*found, pool_parts(patches, found.parts)))
    keypoints, proposed, parts, pooled = map(np.concatenate, zip(*batches, strict=True))
    reducer = PartReducer.fit(pooled[training], settings.part_width)

    test, unseen = scored_rows(split), split.rows(Role.TEST_UNSEEN)
    model, boxes = DetectorModel(trainer.run), parts.astype(np.float16)
    model.save(DetectorWeights(detector.arrays(), reducer))
    model.save_photos(features.whole().numpy(), reducer(pooled), StoredParts(boxes))
    model.save_detections(test, keypoints[test].astype(np.float16), boxes[test])

    birds, truth = birds[unseen], anatomy.part_boxes(annotated[unseen], birds[unseen])
    figures = keypoint_figures(anatomy, to_pixels(keypoints[unseen], birds), to_pixels(annotated[unseen], birds), birds)
    right, reported = _right_boxes(parts[unseen], truth), is_present(parts[unseen])
    figures |= {
        "part_precision": percent(right[reported]),
        "part_recall": percent(right[is_present(truth)]),
        "part_precision_by_part": {part: percent(right[reported[:, at], at]) for at, part in enumerate(anatomy.parts)},
        "proposal_precision": percent(_right_boxes(proposed[unseen], truth)[is_present(proposed[unseen])]),
    }
    trainer.finish(settings, figures)


def fit_detector(
    trainer: Trainer,
    features: CachedFeatures,
    rows: np.ndarray,
    keypoints: np.ndarray,
    birds: np.ndarray,
    anatomy: Anatomy,
) -> PartDetector:
    """On `rows` alone. `keypoints` are relative to `birds`."""
    torch.manual_seed(trainer.seed)
    settings = trainer.plan.settings
    detector = PartDetector(features.patches([0]).shape[-1], settings.width, anatomy).to(trainer.device)

    def loss_of(batch: list[int]) -> torch.Tensor:
        return detector.loss(features.patches(rows[batch].tolist()), keypoints[rows[batch]], birds[rows[batch]])

    schedule = settings.model_dump(include={"epochs", "learning_rate"})
    train_head(detector, loss_of, len(rows), name="Part detector", progress=trainer.progress, **schedule)
    return detector


def _right_boxes(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return is_present(found) & is_present(truth) & (box_overlaps(found, truth) >= SAME_PART_IOU)
