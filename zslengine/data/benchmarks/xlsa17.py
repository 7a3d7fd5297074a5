"""Read a data set folder of xlsa17 (Xian et al.): res101.mat and att_splits.mat."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.benchmarks.classes import UNSEEN_CLASSES
from zslengine.data.benchmarks.mat_files import MatFile
from zslengine.data.benchmarks.photo_folders import AWA2_ATTRIBUTE_COUNT, zero_missing
from zslengine.data.dataset import Dataset, class_number, left_out, name_key

FILES = ("res101.mat", "att_splits.mat")
# train_loc and val_loc are never read: some copies lack them, and in others they include the seen test photos.
_LISTS = ("trainval_loc", "test_seen_loc", "test_unseen_loc")
_AWA1_PHOTOS = 30_475


def is_xlsa17(folder: Path) -> bool:
    return any((folder / file).exists() for file in FILES)


def read_xlsa17(folder: Path) -> Dataset:
    listing = _read_listing(folder)
    features = MatFile(folder / "res101.mat", "features").columns("features", len(listing.paths))
    return replace(listing, features=np.ascontiguousarray(features, np.float32))


def read_xlsa17_lists(folder: Path) -> dict[str, list[str]]:
    """The paths of the training, seen test and unseen test photos."""
    paths, splits = _read_listing(folder).paths, MatFile(folder / "att_splits.mat", *_LISTS)
    return {name: [paths[row] for row in splits.indices(name, len(paths))] for name in _LISTS}


def join_photos(photos: Dataset, folder: Path) -> Dataset:
    """The photos that xlsa17 lists, under its labels, with its attributes where they have none."""
    listing = _read_listing(folder)
    if listing.name != photos.name:
        raise UserError(f"{folder} describes {listing.name}, and the photos are of {photos.name}. Give two that match.")
    label_of = dict(zip(listing.paths, listing.labels, strict=True))
    rows = [row for row, path in enumerate(photos.paths) if path in label_of]
    if not rows:
        raise UserError(
            f"{folder / 'res101.mat'} lists paths such as {listing.paths[0]}, and {photos.images} has none of them. "
            "Keep the folder and file names of the archive."
        )
    paths = [photos.paths[row] for row in rows]
    used, labels = np.unique([label_of[path] for path in paths], return_inverse=True)
    classes = [listing.classes[label] for label in used]

    unlisted = [path for path in photos.paths if path not in label_of]
    notes = [
        *photos.notes,
        *left_out(unlisted, len(photos.paths), "photos are not in xlsa17"),
        *left_out(sorted(set(label_of) - set(paths)), len(label_of), "photos of xlsa17 are absent"),
    ]
    source = photos if photos.attributes is not None and set(classes) <= set(photos.classes) else listing
    return replace(
        photos,
        classes=classes,
        paths=paths,
        labels=labels,
        boxes=_take(photos.boxes, rows),
        keypoints=_take(photos.keypoints, rows),
        attributes=_take(source.attributes, [source.classes.index(name) for name in classes]),
        notes=notes if source is photos else [*notes, *listing.notes],
        split_lists=folder,
    )


def relative_path(path: str) -> str:
    """xlsa17, and lists taken from it, carry its makers' absolute paths."""
    return re.sub(r"^.*(images|JPEGImages)/+", "", path.replace("\\", "/"))


def _read_listing(folder: Path) -> Dataset:
    """Everything but the features."""
    described = MatFile(folder / "att_splits.mat", "allclasses_names", "att")
    listed = MatFile(folder / "res101.mat", "labels", "image_files")
    names = described.strings("allclasses_names")
    if doubled := sorted({name for name in names if names.count(name) > 1}):
        raise described.fault("allclasses_names", f"repeats {some(doubled)}")
    owners = [names[index] for index in listed.indices("labels", len(names))]
    name = _data_set(folder, names, len(owners))

    # Features that people extract again are often saved without the file names.
    paths = [f"{owner}/{row}" for row, owner in enumerate(owners, start=1)]
    if "image_files" in listed:
        paths = [relative_path(path) for path in listed.strings("image_files")]
    if len(paths) != len(owners) or not owners:
        raise listed.fault("labels", f"has {len(owners)} values for {len(paths)} files")
    # In CUB, a photo's folder shows whether its label counts in the order of allclasses_names.
    numbered = [(path, owner) for path, owner in zip(paths, owners, strict=True) if re.match(r"\d+\..*/", path)]
    if strays := [path for path, owner in numbered if class_number(path) != class_number(owner)]:
        raise listed.fault("labels", f"does not follow allclasses_names in att_splits.mat for {some(strays, 1)}")

    classes, labels = np.unique(owners, return_inverse=True)  # sorted, as the photo folders' classes are
    attributes = described.columns("att", len(names))[[names.index(name) for name in classes]].astype(float)
    notes = left_out(sorted(set(names) - set(owners)), len(names), "classes have no photo")
    if name == "AwA2" and attributes.shape[1] == AWA2_ATTRIBUTE_COUNT:
        attributes, missing = zero_missing(attributes, classes.tolist())
        notes += missing
    return Dataset(
        name, folder, None, classes.tolist(), paths, labels, attributes=attributes, notes=notes, split_lists=folder
    )


def _data_set(folder: Path, classes: list[str], photo_count: int) -> str:
    if all(class_number(name) is not None for name in classes):
        return "CUB"
    keys = set(map(name_key, classes))
    for name in ("AwA2", "SUN"):
        # AwA1 has the classes of AwA2 and other photos.
        if {name_key(str(unseen)) for unseen in UNSEEN_CLASSES[name]["ps"]} <= keys and photo_count != _AWA1_PHOTOS:
            return name
    raise UserError(f"{folder} does not hold CUB, AwA2 or SUN. Give xlsa17's folder data/CUB, data/AWA2 or data/SUN.")


def _take(table: np.ndarray | None, rows: list[int]) -> np.ndarray | None:
    return None if table is None else table[rows]
