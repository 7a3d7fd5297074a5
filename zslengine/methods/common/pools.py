"""Draw the unlabelled pool from the test photos. Labels shape the experiment here; no method is given them."""

import numpy as np

from zslengine.core.errors import UserError
from zslengine.data.splits import Role, Split
from zslengine.methods.transport.spec import AlignmentSettings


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
