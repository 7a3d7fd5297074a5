"""A description's scores as the rankings that commands and pages show."""

from typing import Any

import numpy as np

from zslengine.data.dataset import UNLABELLED, species_name
from zslengine.data.splits import Split

RIVALS_LISTED = 4


def ranking(split: Split, photos: np.ndarray, species: np.ndarray, count: int, *, unseen_only: bool) -> dict[str, Any]:
    """From a score for each photo and for each class."""
    known, allowed = split.labels != UNLABELLED, (split.unseen | (not unseen_only)) & split.has_photos
    rows, labels = np.argsort(-photos), np.argsort(-species)
    return {
        "photos": [
            {"path": split.paths[row], **_entry(split, split.labels[row], photos[row])}
            for row in rows[(~known | allowed[split.labels])[rows]][:count]
        ],
        "species": [_entry(split, label, species[label]) for label in labels[allowed[labels]][:count]],
    }


def standing(split: Split, own: float, articles: np.ndarray) -> dict[str, Any]:
    """One photo's score for a description, among those for each class's article."""
    return {
        "score": round(own, 4),
        "rank": int((articles > own).sum()) + 1,
        "of": len(articles) + 1,
        "rivals": [_entry(split, label, articles[label]) for label in np.argsort(-articles)[:RIVALS_LISTED]],
    }


def _entry(split: Split, label: int, score: float) -> dict[str, Any]:
    if label == UNLABELLED:
        return {"class": None, "name": "unlabelled", "score": round(float(score), 4), "seen": False}
    name, seen = split.classes[label], not split.unseen[label]
    return {"class": name, "name": species_name(name), "score": round(float(score), 4), "seen": seen}
