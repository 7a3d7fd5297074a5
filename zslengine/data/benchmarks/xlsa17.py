"""Read a data set folder of xlsa17 (Xian et al.): res101.mat, and att_splits.mat or sent_splits.mat."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.benchmarks.classes import UNSEEN_CLASSES
from zslengine.data.benchmarks.mat_files import MatFile
from zslengine.data.benchmarks.photo_folders import AWA2_ATTRIBUTE_COUNT, zero_missing
from zslengine.data.dataset import OWN, Dataset, class_number, data_title, left_out, name_key

FILES = ("res101.mat", "att_splits.mat")
# train_loc and val_loc are never read: some copies lack them, and in others they include the seen test photos.
_LISTS = ("trainval_loc", "test_seen_loc", "test_unseen_loc")
_SENTENCES = "sent_splits.mat"
_AWA1_PHOTOS = 30_475


def is_xlsa17(folder: Path) -> bool:
    return any((folder / file).exists() for file in FILES)


def read_xlsa17(folder: Path) -> Dataset:
    listing = _read_listing(folder)
    features = MatFile(folder / "res101.mat", "features").columns("features", len(listing.paths))
    dataset = replace(listing, features=np.ascontiguousarray(features, np.float32))
    return _with_own_lists(dataset) if dataset.name == OWN else dataset


def read_xlsa17_lists(folder: Path) -> dict[str, list[str]]:
    """The paths of the training, seen test and unseen test photos."""
    paths, splits = _read_listing(folder).paths, MatFile(_splits_file(folder), *_LISTS)
    return {name: [paths[row] for row in splits.indices(name, len(paths))] for name in _LISTS}


def join_photos(photos: Dataset, folder: Path) -> Dataset:
    """The photos that xlsa17 lists, under its labels, with its attributes where they have none."""
    listing = _read_listing(folder)
    if listing.name != photos.name:
        described = data_title(listing.name)
        raise UserError(f"{folder} describes {described}, and the photos are of {photos.name}. Give two that match.")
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
    described = MatFile(_splits_file(folder), "allclasses_names", "att", "test_unseen_loc")
    listed = MatFile(folder / "res101.mat", "labels", "image_files")
    names = _class_names(described, listed)
    if doubled := sorted(name for name, count in Counter(names).items() if count > 1):
        raise described.fault("allclasses_names", f"repeats {some(doubled)}")
    owners = [names[index] for index in listed.indices("labels", len(names))]
    name = _data_set(described, names, owners)

    # Features that people extract again are often saved without the file names.
    paths = [f"{owner}/{row}" for row, owner in enumerate(owners, start=1)]
    if "image_files" in listed:
        paths = [relative_path(path) for path in listed.strings("image_files")]
    if len(paths) != len(owners) or not owners:
        raise listed.fault("labels", f"has {len(owners)} values for {len(paths)} files")
    # In CUB, a photo's folder shows whether its label counts in the order of allclasses_names.
    numbered = [(path, owner) for path, owner in zip(paths, owners, strict=True) if re.match(r"\d+\..*/", path)]
    if strays := [path for path, owner in numbered if class_number(owner) not in (None, class_number(path))]:
        raise listed.fault("labels", f"does not follow allclasses_names in {described.path.name} for {some(strays, 1)}")
    if name == OWN:
        paths = [path.rpartition("/")[2] if PureWindowsPath(path).anchor else path for path in paths]
        if len(set(paths)) < len(paths):  # aPY has several objects in one photo
            paths = [f"{path} (row {row})" for row, path in enumerate(paths, start=1)]

    classes, labels = np.unique(owners, return_inverse=True)  # sorted, as the photo folders' classes are
    rows = {name: row for row, name in enumerate(names)}
    attributes = described.columns("att", len(names))[[rows[name] for name in classes]].astype(float)
    notes = left_out(sorted(set(names) - set(owners)), len(names), "classes have no photo")
    if described.path.name == _SENTENCES:
        notes.append(f"The vectors in {_SENTENCES} stand in for attributes.")
    elif (folder / _SENTENCES).exists():
        notes.append(f"{_SENTENCES} is not read. To train on it, move att_splits.mat away.")
    if name == "AwA2" and attributes.shape[1] == AWA2_ATTRIBUTE_COUNT:
        attributes, missing = zero_missing(attributes, classes.tolist())
        notes += missing
    return Dataset(
        name, folder, None, classes.tolist(), paths, labels, attributes=attributes, notes=notes, split_lists=folder
    )


def _splits_file(folder: Path) -> Path:
    attributes, sentences = folder / "att_splits.mat", folder / _SENTENCES
    return sentences if sentences.exists() and not attributes.exists() else attributes


def _class_names(described: MatFile, listed: MatFile) -> list[str]:
    """A file without names knows its classes by their labels."""
    if "allclasses_names" in described:
        return described.strings("allclasses_names")
    count, sides = int(listed.table("labels").max(initial=0)), described.table("att").shape
    if count not in sides:
        raise described.fault("att", f"is {sides[0]} x {sides[1]}, where the labels count {count} classes")
    return [f"class {number:0{len(str(count))}}" for number in range(1, count + 1)]


def _data_set(described: MatFile, classes: list[str], owners: list[str]) -> str:
    """One of the three benchmarks if it has their classes and their unseen ones, and otherwise own data."""
    is_numbered = all(class_number(name) is not None for name in classes)
    key_of = {name: class_number(name) if is_numbered else name_key(name) for name in classes}
    listed = None
    with suppress(UserError):  # the other splits need no lists, and the Proposed Split reports their faults
        listed = {key_of[owners[row]] for row in described.indices("test_unseen_loc", len(owners))}
    for name in ("CUB",) if is_numbered else ("AwA2", "SUN"):
        published = {name_key(own) if isinstance(own, str) else own for own in UNSEEN_CLASSES[name]["ps"]}
        # AwA1 has the classes of AwA2 and other photos.
        has_classes = is_numbered or (published <= set(key_of.values()) and len(owners) != _AWA1_PHOTOS)
        if has_classes and listed in (None, published & {key_of[owner] for owner in owners}):
            return name
    return OWN


def _with_own_lists(dataset: Dataset) -> Dataset:
    splits, roles = MatFile(_splits_file(dataset.folder), *_LISTS), np.full(len(dataset.paths), -1)
    for role, name in enumerate(_LISTS):  # in the order of splits.Role
        rows = splits.indices(name, len(roles))
        if doubled := [dataset.paths[row] for row in rows[roles[rows] >= 0]]:
            raise splits.fault(name, f"shares {some(doubled)} with another list")
        roles[rows] = role
    classes = np.array(dataset.classes, object)
    trained, tested, unseen = (np.isin(np.arange(len(classes)), dataset.labels[roles == role]) for role in range(3))
    if (both := unseen & (trained | tested)).any():
        raise splits.fault("test_unseen_loc", f"has photos of {some(classes[both])}, which other lists have as seen")
    if (untrained := tested & ~trained).any():
        raise splits.fault("trainval_loc", f"has no photo of {some(classes[untrained])}")
    kept = np.flatnonzero(roles >= 0)
    used, labels = np.unique(dataset.labels[kept], return_inverse=True)
    unlisted = [dataset.paths[row] for row in np.flatnonzero(roles < 0)]
    return replace(
        dataset,
        classes=classes[used].tolist(),
        paths=[dataset.paths[row] for row in kept],
        labels=labels,
        attributes=_take(dataset.attributes, used.tolist()),
        features=_take(dataset.features, kept.tolist()) if unlisted else dataset.features,
        notes=[*dataset.notes, *left_out(unlisted, len(roles), "photos are in none of the lists")],
        split_lists=None,
        unseen=unseen[used],
        roles=roles[kept],
    )


def _take(table: np.ndarray | None, rows: list[int]) -> np.ndarray | None:
    return None if table is None else table[rows]
