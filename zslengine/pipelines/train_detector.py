"""Data to a detector run: the keypoint head, and the feature table that other runs train on."""

from dataclasses import asdict
from typing import Any, cast

import numpy as np

from zslengine.core.metrics import FIGURES, keypoint_hits, percent
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.data.parts import PART_KEYPOINTS, part_boxes, to_pixels, to_relative
from zslengine.data.splits import Role
from zslengine.pipelines.stage import Stage
from zslengine.runs.tables import write_features
from zslengine.vision.keypoints import train_keypoint_head
from zslengine.vision.part_features import PartReducer, pool_parts

BATCH = 64


def train_detector(stage: Stage) -> None:
    settings = cast(DetectorSettings, stage.plan.candidates[0])
    dataset, split = stage.plan.data(), stage.plan.split
    annotated, training = dataset.annotated_keypoints(), split.rows(Role.TRAIN)
    features = stage.crop_features()
    head = train_keypoint_head(
        features,
        training.tolist(),
        to_relative(annotated[training], dataset.boxes[training]),
        settings,
        seed=stage.seed,
        device=stage.device,
        progress=stage.progress,
    )

    batches = []
    for start in range(0, len(features), BATCH):
        stage.progress.advance("Finding parts", start, len(features))
        patches = features.patches(range(len(features))[start : start + BATCH])
        points = head.detect(patches)
        boxes = part_boxes(points, dataset.boxes[start : start + BATCH])
        batches.append((points, boxes, pool_parts(patches, boxes)))
    keypoints, parts, pooled = map(np.concatenate, zip(*batches, strict=True))
    reducer = PartReducer.fit(pooled[training], parts[training], settings.part_width)

    test, unseen = split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN), split.rows(Role.TEST_UNSEEN)
    stage.run.write_arrays("weights", head.arrays())
    stage.run.write_arrays("reducer", asdict(reducer))
    write_features(stage.run, whole=features.whole().numpy(), parts=reducer(pooled, parts))
    stage.run.write_arrays(
        "detections",
        {
            "rows": test.astype(np.int32),
            "keypoints": keypoints[test].astype(np.float16),
            "parts": parts[test].astype(np.float16),
        },
    )
    found = to_pixels(keypoints, dataset.boxes)
    figures = keypoint_figures(found[unseen], annotated[unseen], dataset.boxes[unseen])
    stage.finish(settings, dict.fromkeys(FIGURES) | figures, detector=None)


def keypoint_figures(found: np.ndarray, annotated: np.ndarray, birds: np.ndarray) -> dict[str, Any]:
    """PCK over the visible keypoints, overall and for each part's own. All arguments are in pixels."""
    hits, visible = keypoint_hits(found, annotated, birds), annotated[..., 2] > 0
    by_part = {part: percent(hits[:, own][visible[:, own]]) for part, own in PART_KEYPOINTS.items()}
    return {"pck": percent(hits[visible]), "pck_by_part": by_part, "test_photos": len(found)}
