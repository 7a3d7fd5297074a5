"""A data set's keypoints, the paper's parts, and the rule that leads from one to the other."""

from dataclasses import dataclass

import numpy as np

from zslengine.data.dataset import OWN

# The margin around each part's keypoints, as a share of the square root of the bird's area.
_MARGINS = {"head": 0.07, "back": 0.14, "belly": 0.14, "breast": 0.14, "leg": 0.10, "wing": 0.17, "tail": 0.14}
ALL_PARTS = tuple(_MARGINS)
MISSING_BELOW = 1 / 7
VISIBLE_FROM = 0.5


@dataclass(frozen=True)
class Anatomy:
    """Keypoints are named as in the data set. One belongs to the part that ends its name, or else to the head."""

    keypoints: tuple[str, ...]

    @property
    def part_keypoints(self) -> dict[str, list[int]]:
        owners = [name.split()[-1] if name.endswith(ALL_PARTS) else "head" for name in self.keypoints]
        return {part: [at for at, owner in enumerate(owners) if owner == part] for part in ALL_PARTS if part in owners}

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.part_keypoints)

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
            low = np.where(counted, points, np.inf).min(axis=1) - _MARGINS[part] * unit
            high = np.where(counted, points, -np.inf).max(axis=1) + _MARGINS[part] * unit
            boxes.append(np.hstack([low.clip(0, 1), high.clip(0, 1), confidence]))
        return np.stack(boxes, axis=1)


ANATOMIES = {
    "CUB": Anatomy((
        "back", "beak", "belly", "breast", "crown", "forehead", "left eye", "left leg",
        "left wing", "nape", "right eye", "right leg", "right wing", "tail", "throat",
    )),
    "NABirds": Anatomy((
        "bill", "crown", "nape", "left eye", "right eye", "belly", "breast", "back", "tail", "left wing", "right wing",
    )),
}  # fmt: skip
ANATOMIES[OWN] = ANATOMIES["CUB"]  # the built-in detector finds the parts of a user's own birds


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
