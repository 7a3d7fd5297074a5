"""Decide which classes of a user's own data are unseen."""

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.dataset import Dataset

UNSEEN_SHARE = 0.25
FEWEST_DRAWN = 2


def own_unseen(dataset: Dataset, seed: int) -> tuple[np.ndarray, list[str]]:
    """Flags for the classes, and notes on how they were chosen. A class with no labelled photo is always unseen."""
    names = np.array(dataset.classes, object)
    without_photos = ~np.isin(np.arange(len(names)), dataset.labels)
    unseen, notes = without_photos.copy(), []
    if dataset.unseen is not None:
        unseen |= dataset.unseen
    elif unseen.sum() < FEWEST_DRAWN:
        wanted = max(FEWEST_DRAWN, round(UNSEEN_SHARE * len(names))) - unseen.sum()
        drawn = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(~unseen))[:wanted])
        unseen[drawn] = True
        notes.append(f"There is no unseen.txt, so seed {seed} drew these as unseen: {some(names[drawn], 10)}.")
    if unseen.sum() < 1 or (~unseen).sum() < 2:
        raise UserError(
            f"{dataset.folder} has {(~unseen).sum()} seen and {unseen.sum()} unseen classes, and needs at least 2 and "
            "1. Add classes, or choose the unseen ones in unseen.txt."
        )
    if without_photos.any():
        notes.append(
            f"These unseen classes have no labelled photo, so no accuracy counts them: {some(names[without_photos])}."
        )
    if unseen.sum() == 1:
        notes.append("There is one unseen class, so a choice among the unseen classes cannot be wrong.")
    return unseen, notes
