"""Data to a detector run: the part detector, and the feature table that other runs train on."""

from dataclasses import asdict
from typing import Any, cast

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.detector import train_part_detector
from zslengine.birds.parts.features import PartReducer, pool_parts
from zslengine.birds.parts.regions import SAME_PART_IOU
from zslengine.core.metrics import FIGURES, box_overlaps, keypoint_hits, percent
from zslengine.data.anatomy import Anatomy, is_present, to_pixels, to_relative
from zslengine.data.dataset import OWN
from zslengine.data.splits import Role
from zslengine.methods.detector.own_birds import detect_own_birds
from zslengine.methods.detector.spec import DetectorSettings
from zslengine.methods.trainer import Trainer
from zslengine.store.evaluation import scored_rows
from zslengine.store.tables import write_features

BATCH = 32


def train_detector(trainer: Trainer) -> None:
    if trainer.plan.split.dataset == OWN:
        detect_own_birds(trainer)
        return
    settings = cast(DetectorSettings, trainer.plan.candidates[0])
    dataset, split = trainer.plan.data(), trainer.plan.split
    anatomy, birds, training = ANATOMIES[dataset.name], dataset.bird_boxes(), split.rows(Role.TRAIN)
    annotated, features = to_relative(dataset.annotated_keypoints(), birds), trainer.crop_features()
    detector = train_part_detector(
        features,
        training.tolist(),
        annotated[training],
        birds[training],
        anatomy,
        settings,
        seed=trainer.seed,
        device=trainer.device,
        progress=trainer.progress,
    )

    batches = []
    for start in range(0, len(features), BATCH):
        trainer.progress.advance("Finding parts", start, len(features))
        patches = features.patches(range(len(features))[start : start + BATCH])
        found = detector.detect(patches, birds[start : start + BATCH])
        batches.append((*found, pool_parts(patches, found.parts)))
    keypoints, proposed, parts, pooled = map(np.concatenate, zip(*batches, strict=True))
    reducer = PartReducer.fit(pooled[training], settings.part_width)

    test, unseen = scored_rows(split), split.rows(Role.TEST_UNSEEN)
    trainer.run.write_arrays("weights", detector.arrays())
    trainer.run.write_arrays("reducer", asdict(reducer))
    write_features(trainer.run, whole=features.whole().numpy(), parts=reducer(pooled))
    trainer.run.write_arrays("boxes", {"parts": parts.astype(np.float16)})
    shown = {"keypoints": keypoints[test].astype(np.float16), "parts": parts[test].astype(np.float16)}
    trainer.run.write_arrays("detections", {"rows": test.astype(np.int32), **shown})

    birds, truth = birds[unseen], anatomy.part_boxes(annotated[unseen], birds[unseen])
    figures = keypoint_figures(anatomy, to_pixels(keypoints[unseen], birds), to_pixels(annotated[unseen], birds), birds)
    right, reported = _right_boxes(parts[unseen], truth), is_present(parts[unseen])
    figures |= {
        "part_precision": percent(right[reported]),
        "part_recall": percent(right[is_present(truth)]),
        "part_precision_by_part": {part: percent(right[reported[:, at], at]) for at, part in enumerate(anatomy.parts)},
        "proposal_precision": percent(_right_boxes(proposed[unseen], truth)[is_present(proposed[unseen])]),
    }
    trainer.finish(settings, dict.fromkeys(FIGURES) | figures)


def _right_boxes(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return is_present(found) & is_present(truth) & (box_overlaps(found, truth) >= SAME_PART_IOU)


def keypoint_figures(anatomy: Anatomy, found: np.ndarray, annotated: np.ndarray, birds: np.ndarray) -> dict[str, Any]:
    """PCK over the visible keypoints, overall and for each part's own. All positions are in pixels."""
    hits, visible = keypoint_hits(found, annotated, birds), annotated[..., 2] > 0
    by_part = {part: percent(hits[:, own][visible[:, own]]) for part, own in anatomy.part_keypoints.items()}
    return {"pck": percent(hits[visible]), "pck_by_part": by_part, "test_photos": len(found)}
