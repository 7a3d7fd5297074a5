"""Read CUB-200-2011 in its official layout, whole or partial."""

from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError
from zslengine.data.anatomy import Anatomy, Part
from zslengine.data.benchmarks.cub_tables import read_boxes, read_class_ids, read_keypoints, read_photo_list
from zslengine.data.dataset import Dataset, left_out
from zslengine.data.text_files import read_lines, read_names

ATTRIBUTE_COUNT = 312
ANATOMY = Anatomy(
    ("back", "beak", "belly", "breast", "crown", "forehead", "left eye", "left leg",
     "left wing", "nape", "right eye", "right leg", "right wing", "tail", "throat"),
    {
        # The forehead is in no part. Stored detectors learnt their head boxes without it.
        "head": Part(("beak", "crown", "left eye", "right eye", "nape", "throat"), 0.07),
        "back": Part(("back",), 0.14),
        "belly": Part(("belly",), 0.14),
        "breast": Part(("breast",), 0.14),
        "leg": Part(("left leg", "right leg"), 0.10),
        "wing": Part(("left wing", "right wing"), 0.17),
        "tail": Part(("tail",), 0.14),
    },
)  # fmt: skip


def read_cub(folder: Path) -> Dataset:
    """`folder` is `CUB_200_2011` or its parent. Photos and classes that are absent are left out, with a note."""
    root = next((root for root in (folder, folder / "CUB_200_2011") if (root / "images.txt").is_file()), None)
    if root is None:
        raise UserError(f"{folder} is not CUB: it has no images.txt. Give the CUB_200_2011 folder or its parent.")

    photos, notes = read_photo_list(root)
    names = read_names(root / "classes.txt")
    class_ids, labels = np.unique(read_class_ids(root, list(photos), names), return_inverse=True)
    notes += left_out([names[key] for key in names if key not in class_ids], len(names), "classes have no photo")
    named = root / "parts" / "parts.txt"
    if foreign := named.exists() and tuple(read_names(named).values()) != ANATOMY.keypoints:
        notes.append("The keypoints are left out, since parts/parts.txt names others than CUB's.")
    return Dataset(
        name="CUB",
        folder=root,
        images=root / "images",
        classes=[names[key] for key in class_ids],
        paths=list(photos.values()),
        labels=labels,
        boxes=read_boxes(root, list(photos)),
        keypoints=None if foreign else read_keypoints(root, list(photos), range(1, len(ANATOMY.keypoints) + 1)),
        attributes=_read_attributes(root, class_ids, list(names)),
        notes=notes,
    )


def _read_attributes(root: Path, wanted: np.ndarray, listed: list[int]) -> np.ndarray | None:
    table = root / "attributes" / "class_attribute_labels_continuous.txt"
    if not table.exists():
        return None
    rows = np.array([line.numbers(ATTRIBUTE_COUNT) for line in read_lines(table)])
    # The rows carry no ids. A partial copy either trims them along with classes.txt or keeps all 200.
    if len(rows) == len(listed):
        return rows[np.searchsorted(listed, wanted)]
    if len(rows) == 200 and listed[0] >= 1 and listed[-1] <= 200:
        return rows[wanted - 1]
    raise UserError(f"{table} has {len(rows)} rows for {len(listed)} classes. Restore it from the archive.")
