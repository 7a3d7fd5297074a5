"""What runs stored of each of CUB's photos: enough to sketch the bird where the photo is missing."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zslengine.birds.anatomy import BIRD
from zslengine.data.anatomy import VISIBLE_FROM, is_present
from zslengine.data.dataset import species_name
from zslengine.methods.model import FindsParts, ReadsMarks
from zslengine.methods.registry import built_in_that, can, model_of
from zslengine.store.run import RunFolder

_IN_PROFILE = 12  # keypoints: all but the far eye, wing and leg


@dataclass(frozen=True)
class StoredBird:
    path: str
    species: str
    seen: bool
    marks: np.ndarray  # (marks,) probabilities
    keypoints: np.ndarray | None  # (keypoints, 3) in square units; only test photos have them
    parts: np.ndarray  # (parts, 5) in the same units


class StoredBirds:
    """The built-in field marks, with one detector's parts and keypoints."""

    def __init__(self, detector: RunFolder) -> None:
        reader, finder = model_of(built_in_that(ReadsMarks), ReadsMarks), model_of(detector, FindsParts)
        self._marks = dict(zip(reader.split.paths, reader.probabilities(), strict=True))
        self._split, self._parts = finder.split, finder.found().parts
        self._row_of = {path: row for row, path in enumerate(self._split.paths) if path in self._marks}
        rows, keypoints, _ = finder.detections()
        self._keypoints = dict(zip(rows.tolist(), keypoints, strict=True))

    def __getitem__(self, path: str) -> StoredBird:
        row = self._row_of[path]
        parts, keypoints, label = self._parts[row].astype(float), self._keypoints.get(row), self._split.labels[row]
        width = _aspect(parts)
        return StoredBird(
            path,
            species_name(self._split.classes[label]),
            not self._split.unseen[label],
            self._marks[path],
            None if keypoints is None else keypoints.astype(float) * [width, 1, 1],
            parts * [width, 1, width, 1, 1],
        )

    def __contains__(self, path: object) -> bool:
        return path in self._row_of

    @cached_property
    def posed(self) -> dict[str, list[str]]:
        """The paths of the photos that have keypoints, by species. Unseen species and whole birds come first."""
        paths: dict[str, list[str]] = {}
        split = self._split
        for row in sorted(self._keypoints, key=lambda row: (not split.unseen[split.labels[row]], -self._in_view(row))):
            if split.paths[row] in self:
                paths.setdefault(species_name(split.classes[split.labels[row]]), []).append(split.paths[row])
        return paths

    def example_of(self, species: str, among: Container[str] | None = None) -> str | None:
        """Of its test photos, the one with the clearest marks among those that show the whole bird."""

        def clearness(path: str) -> tuple[int, float]:
            return self._in_view(self._row_of[path]), float((self._marks[path] ** 2).sum())

        paths = [path for path in self.posed.get(species, []) if among is None or path in among]
        return max(paths, key=clearness, default=None)

    def _in_view(self, row: int) -> int:
        return min(int((self._keypoints[row][:, 2] >= VISIBLE_FROM).sum()), _IN_PROFILE)


def sketching_detector(run: RunFolder) -> RunFolder | None:
    """The detector whose keypoints pose this run's birds. None unless they are CUB's, which alone have stored marks."""
    if run.manifest.dataset != "CUB":
        return None
    return run if can(run, FindsParts) else built_in_that(FindsParts)


def _aspect(parts: np.ndarray) -> float:
    """The bird's width over its height, which no run stores. A box around one keypoint is square in pixels."""
    boxes = parts[[BIRD.parts.index(name) for name in ("back", "belly", "breast", "tail")]]
    boxes = boxes[is_present(boxes)]
    widths, heights = (boxes[:, 2:4] - boxes[:, :2]).T
    # The largest, since the edge of the bird's box cuts the others short.
    return float(np.clip(heights.max() / max(widths.max(), 1e-3), 0.25, 4)) if len(boxes) else 1
