"""Photos of birds with no annotations to a detector run: the built-in locator and detector find their parts."""

from dataclasses import asdict
from typing import cast

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.core.metrics import FIGURES, percent
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.data.splits import Role
from zslengine.pipelines.stage import Stage
from zslengine.pipelines.stored_models import part_detector
from zslengine.runs.catalogue import built_in
from zslengine.runs.run import Run
from zslengine.runs.tables import write_features
from zslengine.vision.backbone import Backbone
from zslengine.vision.bird_finder import BirdFinder
from zslengine.vision.cache import CachedFeatures, View
from zslengine.vision.part_features import PartReducer, pool_parts

BATCH = 32
# Data that is not birds is refused once this many photos, drawn at random, have shown it.
FIRST_VERDICT_AFTER = 16


def detect_own_birds(stage: Stage) -> None:
    settings, split = cast(DetectorSettings, stage.plan.candidates[0]), stage.plan.split
    built, photos = built_in("detector"), stage.views()
    birds, has_bird = _locate(stage, photos)
    crops = [View(photo.file, bird) for photo, bird in zip(photos, birds, strict=True)]
    # The detector reads its own backbone alone. Its boxes then serve any other.
    same_backbone = stage.plan.backbone == built.manifest.backbone
    features = stage.features_of(crops)
    for_detector = features if same_backbone else CachedFeatures(_backbone(stage, built), crops, stage.progress)

    detector, batches = part_detector(built, stage.device), []
    for start in range(0, len(crops), BATCH):
        stage.progress.advance("Finding parts", start, len(crops))
        rows = range(len(crops))[start : start + BATCH]
        found = detector.detect(for_detector.patches(rows), birds[rows])
        batches.append((found.keypoints, found.parts, pool_parts(features.patches(rows), found.parts)))
    keypoints, parts, pooled = map(np.concatenate, zip(*batches, strict=True))
    # A few dozen photos span fewer directions than are kept, so CUB's serve wherever they fit.
    reducer = (
        PartReducer(**built.read_arrays("reducer"))
        if same_backbone
        else PartReducer.fit(pooled[split.rows(Role.TRAIN)], settings.part_width)
    )

    stage.run.write_arrays("weights", built.read_arrays("weights"))
    stage.run.write_arrays("reducer", asdict(reducer))
    write_features(stage.run, whole=features.whole().numpy(), parts=reducer(pooled))
    found_boxes = {"birds": birds, "has_bird": has_bird, "parts": parts.astype(np.float16)}
    stage.run.write_arrays("boxes", found_boxes | {"keypoints": keypoints.astype(np.float16)})

    stage.notes.append("The birds and their parts were found by the built-in models, which learned from CUB.")
    if no_bird := [split.paths[row] for row in np.flatnonzero(~has_bird)]:
        stage.notes.append(
            f"No bird was found in {len(no_bird):,} of {len(photos):,} photos, so the whole photo stands in for it: "
            f"{some(no_bird)}. The detector run lists them all, on the Parts page and in `zsl evaluate --json`."
        )
    figures = dict.fromkeys(FIGURES) | {"birds_found": percent(has_bird), "no_bird": no_bird}
    stage.finish(settings, figures, photos="own photos cut to the bird that was found")


def _backbone(stage: Stage, run: Run) -> Backbone:
    name = cast(str, run.manifest.backbone)
    return stage.backbone if name == stage.plan.backbone else Backbone(name, stage.device)


def _locate(stage: Stage, views: list[View]) -> tuple[np.ndarray, np.ndarray]:
    """Each photo's clearest bird, or else its frame; and flags for the photos that have one."""
    locator = built_in("locator")
    finder = BirdFinder(locator.read_arrays("weights"), _backbone(stage, locator))
    boxes, has_bird = np.zeros((len(views), 4), np.float32), np.zeros(len(views), bool)
    for done, row in enumerate(np.random.default_rng(0).permutation(len(views)), start=1):
        stage.progress.advance("Finding birds", done, len(views))
        photo = views[row].photo()
        birds = finder.find(photo)
        boxes[row], has_bird[row] = birds[0].box if birds else photo.frame, bool(birds)
        least_share = {FIRST_VERDICT_AFTER: 0.25, len(views): 0.5}.get(done, 0)
        if has_bird.sum() < least_share * done:
            raise UserError(
                f"No bird was found in {done - has_bird.sum()} of the {done} photos tried, and parts are found on "
                "birds alone. Use a method that needs no parts, such as aibe, transport or eszsl."
            )
    return boxes, has_bird
