"""Join a detector run's stored detections with the annotated photos on disk."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.core.errors import UserError
from zslengine.core.metrics import box_overlaps, keypoint_hits
from zslengine.data.anatomy import is_present, to_pixels, to_relative
from zslengine.data.dataset import Dataset
from zslengine.methods.model import FindsParts
from zslengine.methods.registry import model_of
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split


@dataclass(frozen=True)
class CheckedPhoto:
    """One test photo. Keypoints and part boxes are in the pixels of the file."""

    file: Path
    path: str  # as in the split
    photographer: str
    species: str
    seen: bool
    bird: np.ndarray
    detected: tuple[np.ndarray, np.ndarray]
    annotated: tuple[np.ndarray, np.ndarray]
    is_visible: np.ndarray  # (keypoints,) flags, as is the next
    is_hit: np.ndarray
    errors: np.ndarray  # (keypoints,) distance from the annotation over the bird's longer side; 0 if not visible
    shown: np.ndarray  # (parts,) flags: annotated as visible
    reported: np.ndarray  # (parts,) flags: the detector gave a box
    overlaps: np.ndarray  # (parts,) IoU of the two boxes; 0 without both


def compare(detector: RunFolder, dataset: Dataset) -> list[CheckedPhoto]:
    """Stored positions are relative to the annotated box, so crops and whole photos both fit them."""
    split, (stored_rows, *found) = read_split(detector), model_of(detector, FindsParts).detections()
    if dataset.name != split.dataset or dataset.images is None:
        raise UserError(f"{dataset.folder} has no photos of {split.dataset}, which this run needs. Give their folder.")
    row_of = {path: row for row, path in enumerate(dataset.paths)}
    at_hand = np.array([split.paths[row] in row_of for row in stored_rows])
    tested = stored_rows[at_hand]
    rows = [row_of[split.paths[row]] for row in tested]
    birds, annotated = dataset.bird_boxes()[rows], dataset.annotated_keypoints()[rows]
    keypoints, parts = (to_pixels(marks[at_hand].astype(float), birds) for marks in found)
    annotated_parts = to_pixels(ANATOMIES[split.dataset].part_boxes(to_relative(annotated, birds), birds), birds)
    visible = annotated[..., 2] > 0
    hits = keypoint_hits(keypoints, annotated, birds) & visible
    longer_sides = (birds[:, 2:] - birds[:, :2]).max(axis=1, keepdims=True)
    errors = visible * np.linalg.norm(keypoints[..., :2] - annotated[..., :2], axis=-1) / longer_sides
    shown, reported = is_present(annotated_parts), is_present(parts)
    overlaps = shown * reported * box_overlaps(parts, annotated_parts)
    return [
        CheckedPhoto(
            file=dataset.file(row),
            path=dataset.paths[row],
            photographer=dataset.photographers[row] if dataset.photographers else "",
            species=split.names[label],
            seen=not split.unseen[label],
            bird=birds[at],
            detected=(keypoints[at], parts[at]),
            annotated=(annotated[at], annotated_parts[at]),
            is_visible=visible[at],
            is_hit=hits[at],
            errors=errors[at],
            shown=shown[at],
            reported=reported[at],
            overlaps=overlaps[at],
        )
        for at, (row, label) in enumerate(zip(rows, split.labels[tested], strict=True))
    ]


def varied(comparisons: list[CheckedPhoto]) -> list[CheckedPhoto]:
    """The first photo of every species, unseen ones leading, then the second of every species, and so on."""
    by_species: dict[str, list[CheckedPhoto]] = {}
    for comparison in sorted(comparisons, key=lambda comparison: comparison.seen):
        by_species.setdefault(comparison.species, []).append(comparison)
    return [comparison for turn in zip_longest(*by_species.values()) for comparison in turn if comparison]
