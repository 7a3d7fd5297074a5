"""A data set's keypoints, its parts, and the rule that leads from one to the other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

MISSING_BELOW = 1 / 7
VISIBLE_FROM = 0.5


class Part(NamedTuple):
    keypoints: tuple[str, ...]
    margin: float  # around them, as a share of the square root of the animal's area


@dataclass(frozen=True)
class Anatomy:
    """What a data set declares: its keypoints, in the order of its files, and those that make up each part."""

    keypoints: tuple[str, ...]
    declared: Mapping[str, Part]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.declared)

    @property
    def part_keypoints(self) -> dict[str, list[int]]:
        return {name: sorted(map(self.keypoints.index, part.keypoints)) for name, part in self.declared.items()}

    def part_boxes(self, keypoints: np.ndarray, birds: np.ndarray) -> np.ndarray:
        """(photos, parts, 5): x0, y0, x1, y1 relative to the bird's box, and a confidence.

        `keypoints` are relative to `birds`, the boxes in pixels. A part's box spans its visible keypoints
        (or, failing those, its likeliest one) and a margin. Its confidence is that of the likeliest.
        """
        sides = birds[:, 2:] - birds[:, :2]
        unit = np.sqrt(sides.prod(axis=1, keepdims=True)) / sides
        boxes = []
        for part, own in self.part_keypoints.items():
            points, visibility = np.split(keypoints[:, own], [2], axis=-1)
            confidence = visibility.max(axis=1)
            counted = visibility >= np.minimum(confidence, VISIBLE_FROM)[:, None]
            low = np.where(counted, points, np.inf).min(axis=1) - self.declared[part].margin * unit
            high = np.where(counted, points, -np.inf).max(axis=1) + self.declared[part].margin * unit
            boxes.append(np.hstack([low.clip(0, 1), high.clip(0, 1), confidence]))
        return np.stack(boxes, axis=1)


def is_present(parts: np.ndarray) -> np.ndarray:
    return parts[..., 4] >= MISSING_BELOW


def to_relative(marks: np.ndarray, birds: np.ndarray) -> np.ndarray:
    """Points or boxes (photos, marks, coordinates and a confidence), from pixels to shares of the bird's box."""
    origin, sides = _frame(marks, birds)
    return np.concatenate([(marks[..., :-1] - origin) / sides, marks[..., -1:]], axis=-1)


def to_pixels(marks: np.ndarray, birds: np.ndarray) -> np.ndarray:
    origin, sides = _frame(marks, birds)
    return np.concatenate([marks[..., :-1] * sides + origin, marks[..., -1:]], axis=-1)


def _frame(marks: np.ndarray, birds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    corners = marks.shape[-1] // 2
    return np.tile(birds[:, None, :2], corners), np.tile(birds[:, None, 2:] - birds[:, None, :2], corners)
