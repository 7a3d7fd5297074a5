"""CUB's 15 keypoints, the paper's seven parts, and the rule that leads from one to the other."""

import numpy as np

KEYPOINTS = (
    "back", "beak", "belly", "breast", "crown", "forehead", "left eye", "left leg",
    "left wing", "nape", "right eye", "right leg", "right wing", "tail", "throat",
)  # fmt: skip

# Each part's keypoints, and the margin around them as a share of the square root of the bird's area.
_PART_RULES = {
    "head": (("beak", "crown", "forehead", "left eye", "right eye", "nape", "throat"), 0.07),
    "back": (("back",), 0.14),
    "belly": (("belly",), 0.14),
    "breast": (("breast",), 0.14),
    "leg": (("left leg", "right leg"), 0.10),
    "wing": (("left wing", "right wing"), 0.17),
    "tail": (("tail",), 0.14),
}
PARTS = tuple(_PART_RULES)
PART_KEYPOINTS = {part: [KEYPOINTS.index(name) for name in names] for part, (names, _) in _PART_RULES.items()}
MISSING_BELOW = 1 / 7
VISIBLE_FROM = 0.5


def part_boxes(keypoints: np.ndarray, birds: np.ndarray) -> np.ndarray:
    """(photos, parts, 5): x0, y0, x1, y1 relative to the bird's box, and a confidence.

    `keypoints` are relative to `birds`, the boxes in pixels. A part's box spans its visible keypoints
    (or, failing those, its likeliest one) and a margin. Its confidence is that of the likeliest.
    """
    sides = birds[:, 2:] - birds[:, :2]
    unit = np.sqrt(sides.prod(axis=1, keepdims=True)) / sides
    boxes = []
    for part, (_, margin) in _PART_RULES.items():
        points, visibility = np.split(keypoints[:, PART_KEYPOINTS[part]], [2], axis=-1)
        confidence = visibility.max(axis=1)
        counted = visibility >= np.minimum(confidence, VISIBLE_FROM)[:, None]
        low = np.where(counted, points, np.inf).min(axis=1) - margin * unit
        high = np.where(counted, points, -np.inf).max(axis=1) + margin * unit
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
