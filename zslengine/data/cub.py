"""Read CUB-200-2011 in its official layout, whole or partial."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.dataset import Dataset
from zslengine.data.parts import ANATOMIES
from zslengine.data.text_files import read_lines, read_names, read_records

ATTRIBUTE_COUNT = 312
KEYPOINTS = ANATOMIES["CUB"].keypoints


def read_cub(folder: Path) -> Dataset:
    """`folder` is `CUB_200_2011` or its parent. Photos and classes that are absent are left out, with a note."""
    root = next((root for root in (folder, folder / "CUB_200_2011") if (root / "images.txt").is_file()), None)
    if root is None:
        raise UserError(f"{folder} is not CUB: it has no images.txt. Give the CUB_200_2011 folder or its parent.")

    listed = {key: path.replace("\\", "/") for key, path in read_names(root / "images.txt").items()}
    photos = {key: path for key, path in listed.items() if (root / "images" / path).is_file()}
    if not photos:
        raise UserError(f"None of the photos in images.txt is in {root / 'images'}. Unpack the whole archive.")
    photo_ids = [(key,) for key in photos]

    names = read_names(root / "classes.txt")
    class_ids, labels = np.unique(_look_up(root / "image_class_labels.txt", photo_ids, 1)[:, 0], return_inverse=True)
    if unknown := [f"{key:g}" for key in class_ids if key not in names]:
        raise UserError(f"{root / 'classes.txt'} lacks class {some(unknown)}. Restore it from the archive.")

    notes = []
    if absent := [path for key, path in listed.items() if key not in photos]:
        notes.append(f"{len(absent):,} of {len(listed):,} listed photos are absent and left out: {some(absent, 1)}.")
    if len(class_ids) < len(names):
        notes.append(f"{len(names) - len(class_ids)} of {len(names)} classes have no photo and are left out.")
    return Dataset(
        name="CUB",
        folder=root,
        images=root / "images",
        classes=[names[key] for key in class_ids],
        paths=list(photos.values()),
        labels=labels,
        boxes=_read_boxes(root / "bounding_boxes.txt", photo_ids),
        keypoints=_read_keypoints(root / "parts" / "part_locs.txt", list(photos)),
        attributes=_read_attributes(
            root / "attributes" / "class_attribute_labels_continuous.txt", class_ids.astype(int), list(names)
        ),
        notes=notes,
    )


def _look_up(table: Path, keys: Sequence[tuple[int, ...]], values: int) -> np.ndarray:
    records = read_records(table, ids=len(keys[0]), values=values)
    if lacking := sorted({key[0] for key in keys if key not in records}):
        raise UserError(f"{table} lacks lines for photo {some(lacking)}. Restore it from the archive.")
    return np.array([records[key] for key in keys])


def _read_boxes(table: Path, photo_ids: Sequence[tuple[int]]) -> np.ndarray:
    boxes = _look_up(table, photo_ids, 4)
    if empty := [key for (key,), box in zip(photo_ids, boxes, strict=True) if box[2:].min() < 1]:
        raise UserError(f"{table} gives photo {some(empty)} an empty box. Each line is id, x, y, width, height.")
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def _read_keypoints(table: Path, photo_ids: Sequence[int]) -> np.ndarray | None:
    if not table.exists():
        return None
    keys = [(photo, keypoint) for photo in photo_ids for keypoint in range(1, len(KEYPOINTS) + 1)]
    return _look_up(table, keys, 3).reshape(len(photo_ids), len(KEYPOINTS), 3)


def _read_attributes(table: Path, wanted: np.ndarray, listed: list[int]) -> np.ndarray | None:
    if not table.exists():
        return None
    rows = np.array([line.numbers(ATTRIBUTE_COUNT) for line in read_lines(table)])
    # The rows carry no ids. A partial copy either trims them along with classes.txt or keeps all 200.
    if len(rows) == len(listed):
        return rows[np.searchsorted(listed, wanted)]
    if len(rows) == 200 and listed[0] >= 1 and listed[-1] <= 200:
        return rows[wanted - 1]
    raise UserError(f"{table} has {len(rows)} rows for {len(listed)} classes. Restore it from the archive.")
