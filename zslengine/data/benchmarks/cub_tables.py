"""The tables of photos, labels, boxes and keypoints that CUB and NABirds share."""

from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.dataset import left_out
from zslengine.data.text_files import read_photo_names, read_records


def read_photo_list(root: Path) -> tuple[dict[str, str], list[str]]:
    """The path of each photo that is on disk, by id, and a note on the others."""
    listed = {key: path.replace("\\", "/") for key, path in read_photo_names(root / "images.txt").items()}
    if not listed:
        raise UserError(f"{root / 'images.txt'} is empty. Restore it from the archive.")
    if nameless := [key for key, path in listed.items() if not path]:
        raise UserError(f"{root / 'images.txt'} gives photo {some(nameless)} no path. Restore it from the archive.")
    photos = {key: path for key, path in listed.items() if (root / "images" / path).is_file()}
    if not photos:
        raise UserError(f"None of the photos in images.txt is in {root / 'images'}. Unpack the whole archive.")
    absent = [path for key, path in listed.items() if key not in photos]
    return photos, left_out(absent, len(listed), "listed photos are absent")


def read_class_ids(root: Path, photo_ids: Sequence[str], known: Container[int]) -> list[int]:
    class_ids = _look_up(root / "image_class_labels.txt", [(key,) for key in photo_ids], 1)[:, 0]
    if unknown := [f"{key:g}" for key in np.unique(class_ids) if key not in known]:
        raise UserError(
            f"{root / 'image_class_labels.txt'} has class {some(unknown)}, which is not one of the birds in "
            "classes.txt. Restore both from the archive."
        )
    return [int(key) for key in class_ids]


def read_boxes(root: Path, photo_ids: Sequence[str]) -> np.ndarray:
    table = root / "bounding_boxes.txt"
    boxes = _look_up(table, [(key,) for key in photo_ids], 4)
    if empty := [key for key, box in zip(photo_ids, boxes, strict=True) if box[2:].min() < 1]:
        raise UserError(f"{table} gives photo {some(empty)} an empty box. Each line is id, x, y, width, height.")
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def read_keypoints(root: Path, photo_ids: Sequence[str], keypoint_ids: range) -> np.ndarray | None:
    table = root / "parts" / "part_locs.txt"
    if not table.exists():
        return None
    keys = [(photo, str(keypoint)) for photo in photo_ids for keypoint in keypoint_ids]
    return _look_up(table, keys, 3).reshape(len(photo_ids), len(keypoint_ids), 3)


def _look_up(table: Path, keys: Sequence[tuple[str, ...]], values: int) -> np.ndarray:
    records = read_records(table, ids=len(keys[0]), values=values)
    if lacking := dict.fromkeys(key[0] for key in keys if key not in records):
        raise UserError(f"{table} lacks lines for photo {some(lacking)}. Restore it from the archive.")
    return np.array([records[key] for key in keys])
