"""Read AwA2 and SUN, where a photo's folder gives its class."""

import glob
import re
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.benchmarks.mat_files import MatFile
from zslengine.data.camera_raw import RAW_SUFFIXES
from zslengine.data.dataset import Dataset, left_out, name_key
from zslengine.data.text_files import read_lines, read_names

AWA2_ATTRIBUTE_COUNT = 85
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif"}
PHOTO_SUFFIXES |= RAW_SUFFIXES


def read_awa2(root: Path) -> Dataset:
    images = root / "JPEGImages"
    paths, notes = _photos(images, "[^/]+/[^/]+")
    classes, labels = np.unique([path.split("/")[0] for path in paths], return_inverse=True)
    attributes = None
    if (table := root / "predicate-matrix-continuous.txt").exists():
        listed = list(read_names(root / "classes.txt").values())
        rows = [line.numbers(AWA2_ATTRIBUTE_COUNT) for line in read_lines(table)]
        if len(rows) != len(listed):
            raise UserError(f"{table} has {len(rows)} rows for {len(listed)} classes. Restore it and classes.txt.")
        by_name = dict(zip(map(name_key, listed), rows, strict=True))
        if unknown := [name for name in classes if name_key(name) not in by_name]:
            raise UserError(f"{root / 'classes.txt'} lacks {some(unknown)}. Restore it, or move those folders away.")
        absent = [name for name in listed if name_key(name) not in map(name_key, classes)]
        notes += left_out(absent, len(listed), "classes have no photo")
        attributes, missing = zero_missing(np.array([by_name[name_key(name)] for name in classes]), classes.tolist())
        notes += missing
    return Dataset("AwA2", root, images, classes.tolist(), paths, labels, attributes=attributes, notes=notes)


def zero_missing(attributes: np.ndarray, classes: list[str]) -> tuple[np.ndarray, list[str]]:
    """AwA2 marks a missing strength with -1, which xlsa17 scales along with the real ones."""
    names = [classes[row] for row in np.flatnonzero((attributes < 0).any(axis=1))]
    note = f"{(attributes < 0).sum()} attribute values of {some(names)} are missing and count as 0."
    return attributes.clip(min=0), [note] if names else []


def is_sun(root: Path) -> bool:
    """SUN files its class folders under their initials, where a user's class "a" holds its photos itself."""
    entries = list(root.glob("images/[a-z]/[!.]*"))
    has_photos = any(entry.suffix.lower() in PHOTO_SUFFIXES for entry in entries)
    filed = sum(entry.is_dir() and entry.name.startswith(entry.parent.name) for entry in entries)
    return filed > (len(entries) / 2 if has_photos else 0)


def read_sun(root: Path) -> Dataset:
    images = root / "images"
    paths, notes = _photos(images, "[a-z]/.+/[^/]+")
    classes, labels = np.unique([_sun_class(path) for path in paths], return_inverse=True)
    annotations = next((folder for folder in (root / "SUNAttributeDB", root) if (folder / "images.mat").exists()), None)
    attributes = _sun_attributes(annotations, classes.tolist()) if annotations else None
    return Dataset("SUN", root, images, classes.tolist(), paths, labels, attributes=attributes, notes=notes)


def _sun_class(path: str) -> str:
    """Both "a/abbey/1.jpg" and "a/apse/indoor/1.jpg" occur; xlsa17 calls the second class "apse_indoor"."""
    return "_".join(path.split("/")[1:-1])


def _sun_attributes(folder: Path, classes: list[str]) -> np.ndarray:
    """SUN's attributes are voted for by photo; a class has the mean of its photos."""
    owners = np.array([_sun_class(path) for path in MatFile(folder / "images.mat", "images").strings("images")])
    votes = MatFile(folder / "attributeLabels_continuous.mat", "labels_cv").table("labels_cv", len(owners))
    if unknown := sorted(set(classes) - set(owners)):
        raise UserError(f"{folder / 'images.mat'} lacks {some(unknown)}. Restore it, or move those folders away.")
    return np.array([votes[owners == name].mean(axis=0) for name in classes])


def _photos(images: Path, layout: str) -> tuple[list[str], list[str]]:
    """The photos whose path fits the layout, and a note on every other file that a file manager would show."""
    # Unlike Path.glob, this follows class folders that are links, and skips hidden files.
    found = glob.glob("**/*.*", root_dir=images, recursive=True)  # noqa: PTH207
    files = sorted(Path(path).as_posix() for path in found if not path.endswith("Thumbs.db"))
    paths = [path for path in files if re.fullmatch(layout, path) and Path(path).suffix.lower() in PHOTO_SUFFIXES]
    if not paths:
        raise UserError(f"{images} has no photos in class folders. Unpack the whole archive.")
    return paths, left_out(sorted(set(files) - set(paths)), len(files), "files are not photos in a class's folder")
