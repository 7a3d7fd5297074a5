"""Where a detector goes wrong: choose among the gallery's photos, and count its errors part by part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from zslengine.analysis.parts.gallery import CheckedPhoto
from zslengine.core.metrics import percent
from zslengine.data.anatomy import Anatomy

RIGHT_FROM_IOU = 0.5

# The ways in which a part can be missing, each giving a flag a part.
MISSING: dict[str, Callable[[CheckedPhoto], np.ndarray]] = {
    "Missed": lambda photo: photo.shown & ~photo.reported,
    "Hidden": lambda photo: ~photo.shown,
    "Hidden but reported": lambda photo: ~photo.shown & photo.reported,
}


@dataclass(frozen=True)
class Scope:
    """One part of the bird, or all of them."""

    anatomy: Anatomy
    part: str | None = None

    @cached_property
    def parts(self) -> np.ndarray:
        return np.array([self.part in (None, part) for part in self.anatomy.parts])

    @cached_property
    def keypoints(self) -> np.ndarray:
        every = np.arange(len(self.anatomy.keypoints))
        return np.isin(every, self.anatomy.part_keypoints[self.part] if self.part else every)

    def found(self, photo: CheckedPhoto) -> tuple[int, int]:
        """How many keypoints were found, of how many visible."""
        return int(photo.is_hit[self.keypoints].sum()), int(photo.is_visible[self.keypoints].sum())

    def worst(self, photo: CheckedPhoto) -> tuple[str, float]:
        """The keypoint furthest from its annotation, and how far."""
        errors = photo.errors * self.keypoints
        return self.anatomy.keypoints[errors.argmax()], float(errors.max())

    def missing(self, photo: CheckedPhoto, how: str) -> list[str]:
        return [self.anatomy.parts[at] for at in np.flatnonzero(MISSING[how](photo) & self.parts)]

    def select(self, photos: Sequence[CheckedPhoto], *, missing: str | None, worst_first: bool) -> list[CheckedPhoto]:
        """Photos in which the part is missing in that way or, with none named, in which there is something to draw."""
        flags = MISSING[missing] if missing else lambda photo: photo.shown | photo.reported
        kept = [photo for photo in photos if flags(photo)[self.parts].any()]
        return sorted(kept, key=lambda photo: -self.worst(photo)[1]) if worst_first else kept


def accuracy_by_part(photos: Sequence[CheckedPhoto], anatomy: Anatomy) -> pd.DataFrame:
    """A row a part: three shares in percent, then counts of photos."""
    hits, visible, shown, reported, overlaps = (
        np.stack([getattr(photo, name) for photo in photos])
        for name in ("is_hit", "is_visible", "shown", "reported", "overlaps")
    )
    right = overlaps >= RIGHT_FROM_IOU
    counts = {how: np.sum([flags(photo) for photo in photos], axis=0) for how, flags in MISSING.items()}
    rows = [
        {
            "Part": part,
            "Keypoint PCK": percent(hits[:, own][visible[:, own]]),
            "Box precision": percent(right[reported[:, at], at]),
            "Box recall": percent(right[shown[:, at], at]),
            "Visible": int(shown[:, at].sum()),
            **{how: int(count[at]) for how, count in counts.items()},
        }
        for at, (part, own) in enumerate(anatomy.part_keypoints.items())
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(("Keypoint PCK", "Box precision", "Box recall"), float))
