"""What those recognisers train on. Labels shape the pool here; no method is given them."""

from typing import TYPE_CHECKING

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.data.splits import Role, Split
from zslengine.methods.common.alignment_settings import AlignmentSettings
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.inputs.features import PhotoFeatures, part_features, whole_features
from zslengine.methods.inputs.pool import UnlabelledPool
from zslengine.methods.model import FindsParts
from zslengine.methods.plan import Plan
from zslengine.methods.registry import can

if TYPE_CHECKING:
    from zslengine.methods.trainer import Trainer


class PhotoVectors(PhotoFeatures):
    """The whole bird's feature and, if they are to be had, its parts'."""

    def __init__(self, plan: Plan) -> None:
        source, data = plan.source, plan.dataset
        if source:
            has_parts = can(source, FindsParts) and plan.split.name == source.manifest.split
        else:
            has_parts = bool(data and data.images and data.keypoints is not None)
        if plan.settings.features == "auto":
            plan.settle(features="both" if has_parts else "whole")
        super().__init__(plan)

    def photo_tables(self, trainer: "Trainer") -> Arrays:
        parts = part_features(trainer) if trainer.plan.settings.uses_parts else None
        return {"features": photo_vectors(whole_features(trainer), parts)}


class DrawnPool(UnlabelledPool):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        if plan.settings.transductive and plan.settings.imbalance > 1 and not len(plan.split.rows(Role.TEST_UNSEEN)):
            raise UserError("imbalance thins the labelled photos of unseen classes, and there are none. Leave it out.")
        self.rows = draw_pool(plan.split, plan.settings, plan.request.seed)


def draw_pool(split: Split, settings: AlignmentSettings, seed: int) -> np.ndarray:
    """Rows of the split, in random order, since the data's own order goes by class."""
    if settings.pool == "none":
        return np.empty(0, int)
    random = np.random.default_rng(seed)
    rows = split.pool_rows()
    if settings.imbalance > 1:
        labelled = split.rows(Role.TEST_UNSEEN)
        thinned = _long_tailed(labelled, split.labels[labelled], settings.imbalance, random)
        rows = np.r_[thinned, split.rows(Role.UNLABELLED)]
    if settings.pool == "mixed":
        rows = np.r_[rows, split.rows(Role.TEST_SEEN)]
    kept = random.permutation(rows)[: round(settings.pool_share * len(rows))]
    if not len(kept):
        raise UserError(f"A pool_share of {settings.pool_share:g} leaves no photo in the pool. Raise it.")
    return kept


def _long_tailed(rows: np.ndarray, labels: np.ndarray, imbalance: float, random: np.random.Generator) -> np.ndarray:
    """Sizes fall geometrically from the largest class's, over the classes in random order."""
    classes, counts = np.unique(labels, return_counts=True)
    sizes = np.geomspace(counts.max(), counts.max() / imbalance, len(classes)).round().clip(min=1).astype(int)
    drawn = zip(random.permutation(classes), sizes, strict=True)
    return np.concatenate([random.permutation(rows[labels == label])[:size] for label, size in drawn])
