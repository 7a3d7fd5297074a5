"""The photos in a folder and its subfolders."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zslengine.core.errors import UserError
from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
from zslengine.data.dataset import left_out
from zslengine.data.own.folder import visible_entries

MAX_PHOTOS = 100_000


class PhotoTree(NamedTuple):
    paths: list[str]  # under the folder, with forward slashes
    notes: list[str]  # on whatever else a file manager would show


def photos_under(folder: Path) -> PhotoTree:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give one that holds photos.")
    photos: list[str] = []
    others: list[str] = []
    for path in _walk(folder, frozenset()):
        is_photo = path.suffix.lower() in PHOTO_SUFFIXES and not os.path.isdir(path)  # noqa: PTH112 (Path's raises)
        (photos if is_photo else others).append(path.relative_to(folder).as_posix())
        if len(photos) > MAX_PHOTOS:
            raise UserError(f"{folder} holds over {MAX_PHOTOS:,} photos. Take its subfolders one at a time.")
    return PhotoTree(photos, left_out(others, len(photos) + len(others), "entries are not photos, or are closed,"))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Files, and folders that cannot be opened. It follows links, except those that lead back to a folder above."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = visible_entries(folder)
    except OSError:
        yield folder
        return
    for entry in entries:
        if os.path.isdir(entry):  # noqa: PTH112
            yield from _walk(entry, above | {real})
        else:
            yield entry
