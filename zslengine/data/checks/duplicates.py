"""Find photos that are there twice. A copy on each side of the split would flatter the accuracy."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from zslengine.data.checks.findings import Findings
from zslengine.data.checks.fingerprints import SIDE
from zslengine.data.dataset import UNLABELLED, Dataset

# In 8-bit levels of a miniature.
_MEAN_DIFFERENCE = 1.5
_LARGEST_DIFFERENCE = 8
_LEAST_CONTRAST = 5


def surplus_copies(dataset: Dataset, digests: Mapping[int, bytes], findings: Findings) -> set[int]:
    """The rows to leave out. `digests` are by row."""
    groups = defaultdict(list)
    for row, digest in digests.items():
        groups[digest].append(row)
    conflicts, within, labelled_too, twice_unlabelled = [], [], [], []
    surplus = set()
    for rows in (rows for rows in groups.values() if len(rows) > 1):
        original, *copies = rows  # unlabelled rows come last
        labels = set(dataset.labels[rows].tolist()) - {UNLABELLED}
        if len(labels) > 1:
            conflicts.append(" = ".join(dataset.paths[row] for row in rows))
        for row in copies:
            pair = f"{dataset.paths[row]} = {dataset.paths[original]}"
            if not labels:  # no figure depends on them, and each file is owed its prediction
                twice_unlabelled.append(pair)
                continue
            surplus.add(row)
            if dataset.labels[row] == UNLABELLED:
                labelled_too.append(pair)
            elif len(labels) == 1:
                within.append(pair)
    what = "photos" if dataset.images else "rows of features"
    findings.refuse("duplicate", f"Duplicate {what} are in different classes", "Keep each in one class.", conflicts)
    findings.note_with_count("duplicate", f"Duplicate {what} within a class are left out", within)
    findings.note_with_count("duplicate", f"Unlabelled duplicates of labelled {what} are left out", labelled_too)
    findings.note_with_count("duplicate", f"Duplicates among the unlabelled {what} are kept", twice_unlabelled)
    return surplus


def note_likely_copies(dataset: Dataset, miniatures: Mapping[int, bytes], findings: Findings) -> None:
    """These stay in: two frames from a fixed camera look as alike as a photo and its re-saved copy."""
    rows = list(miniatures)
    pixels = np.frombuffer(b"".join(miniatures.values()), np.uint8).reshape(-1, SIDE, SIDE, 3)
    pairs = [f"{dataset.paths[rows[one]]} ~ {dataset.paths[rows[other]]}" for one, other in _alike(pixels)]
    findings.note_with_count("duplicate", "Pairs of photos that look like duplicates are kept", pairs)


def _alike(pixels: np.ndarray) -> list[tuple[int, int]]:
    from scipy.spatial import KDTree  # takes a moment

    if len(pixels) < 2:
        return []
    # Comparing each photo with only its nearest by quarters keeps the work from growing as the square.
    quarters = pixels.reshape(-1, 2, SIDE // 2, 2, SIDE // 2, 3).mean(axis=(2, 4)).reshape(len(pixels), -1)
    _, nearest = KDTree(quarters).query(quarters, k=4, p=np.inf, distance_upper_bound=2 * _MEAN_DIFFERENCE)
    near = {(min(one, other), max(one, other)) for one, others in enumerate(nearest.tolist()) for other in others}
    return [
        (one, other) for one, other in sorted(near) if one < other < len(pixels) and _same(pixels[one], pixels[other])
    ]


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    difference = np.abs(one.astype(int) - other)
    is_plain = one.std(axis=(0, 1)).max() < _LEAST_CONTRAST  # any two shots of a blank wall would match
    return not is_plain and difference.mean() <= _MEAN_DIFFERENCE and difference.max() <= _LARGEST_DIFFERENCE
