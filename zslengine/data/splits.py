"""Divide classes into seen and unseen, and photos into training and test."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Protocol

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.benchmark_classes import PROPOSED_VALIDATION, SPLIT_TITLES, UNSEEN_CLASSES
from zslengine.data.dataset import class_number, species_name
from zslengine.data.text_files import read_lines

VALIDATION_FOLDS = 3


class Role(IntEnum):
    TRAIN = 0
    TEST_SEEN = 1
    TEST_UNSEEN = 2


_LIST_FILES = {Role.TRAIN: "trainval.txt", Role.TEST_SEEN: "test_seen.txt", Role.TEST_UNSEEN: "test_unseen.txt"}


class LabelledPhotos(Protocol):
    @property
    def classes(self) -> list[str]: ...
    @property
    def paths(self) -> list[str]: ...
    @property
    def labels(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Split:
    dataset: str  # as in Dataset.name
    name: str
    classes: list[str]
    unseen: np.ndarray  # (classes,) flags
    paths: list[str]
    labels: np.ndarray  # (photos,) rows of `classes`
    roles: np.ndarray  # (photos,) Role
    folds: np.ndarray  # (validation folds, classes) flags; there may be no fold
    notes: list[str]

    def rows(self, *roles: Role) -> np.ndarray:
        return np.flatnonzero(np.isin(self.roles, roles))


def make_split(name: str | None, photos: LabelledPhotos, seed: int, lists: Path | None = None) -> Split:
    """`lists` is a folder with the Proposed Split's three image lists."""
    name = name or "ps"
    if name not in UNSEEN_CLASSES:
        raise UserError(f"There is no split {name!r}. Choose from {', '.join(UNSEEN_CLASSES)}.")
    if lists and name != "ps":
        raise UserError(f"Image lists belong to the Proposed Split. Leave them out for {name}.")
    if unnumbered := [label for label in photos.classes if class_number(label) is None]:
        raise UserError(f"Splits go by CUB's class numbers, which {some(unnumbered)} lack. Restore classes.txt.")
    unseen = np.array([class_number(label) in UNSEEN_CLASSES[name] for label in photos.classes])
    if unseen.sum() < 1 or (~unseen).sum() < 2:
        raise UserError(
            f"The {SPLIT_TITLES[name]} finds {(~unseen).sum()} seen and {unseen.sum()} unseen classes in this data, "
            "and needs at least 2 and 1. Add classes or choose another split."
        )

    if lists:
        roles, notes = _listed_roles(lists, photos, unseen), []
    else:
        roles = seeded_roles(photos.labels, unseen, seed)
        reason = "image lists were not given" if name == "ps" else "definition has no seen test photos"
        notes = [f"The {SPLIT_TITLES[name]}'s {reason}, so a fifth of the seen photos is held out with seed {seed}."]
    folds = np.array(validation_folds(name, photos.classes, unseen), bool).reshape(-1, len(unseen))
    return Split("CUB", name, photos.classes, unseen, photos.paths, photos.labels, roles, folds, notes)


def seeded_roles(labels: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
    """Hold out a fifth of each seen class."""
    random = np.random.default_rng(seed)
    roles = np.where(unseen[labels], Role.TEST_UNSEEN, Role.TRAIN)
    for label in np.flatnonzero(~unseen):
        rows = np.flatnonzero(labels == label)
        roles[random.permutation(rows)[: round(len(rows) / 5)]] = Role.TEST_SEEN
    return roles


def _listed_roles(folder: Path, photos: LabelledPhotos, unseen: np.ndarray) -> np.ndarray:
    listed: dict[str, Role] = {}
    for role, file in _LIST_FILES.items():
        for line in read_lines(folder / file):
            # Lists taken from xlsa17 carry its makers' absolute paths.
            path = line.text.replace("\\", "/").rpartition("images/")[2]
            if listed.setdefault(path, role) != role:
                raise line.fault(f"the photo is also in {_LIST_FILES[listed[path]]}")
    if lacking := [path for path in photos.paths if path not in listed]:
        raise UserError(f"The lists in {folder} lack {some(lacking)}. Each line is a path as in images.txt.")
    roles = np.array([listed[path] for path in photos.paths])
    if misplaced := [photos.paths[row] for row in np.flatnonzero((roles == Role.TEST_UNSEEN) != unseen[photos.labels])]:
        raise UserError(f"The lists in {folder} put {some(misplaced)} on the wrong side of the Proposed Split.")
    if untrained := set(np.flatnonzero(~unseen)) - set(photos.labels[roles == Role.TRAIN]):
        names = some(photos.classes[label] for label in sorted(untrained))
        raise UserError(f"The lists in {folder} leave {names} with no training photo. Add photos, or omit the lists.")
    return roles


def validation_folds(name: str, classes: Sequence[str], unseen: np.ndarray) -> list[np.ndarray]:
    """Seen classes that stand in for unseen ones while settings are chosen: flags, one array a fold.

    The Proposed Split has its published fold. The others deal their seen classes into three, SCE by whole
    groups (gulls, sparrows) since its unseen classes have no seen relatives. Folds that are too small are left out.
    """
    if name == "ps":
        folds = [np.array([class_number(label) in PROPOSED_VALIDATION for label in classes])]
    else:
        groups = [species_name(label).split()[-1] if name == "sce" else label for label in classes]
        dealt = list(dict.fromkeys(group for group, hidden in zip(groups, unseen, strict=True) if not hidden))
        folds = [np.isin(groups, dealt[first::VALIDATION_FOLDS]) & ~unseen for first in range(VALIDATION_FOLDS)]
    return [fold for fold in folds if fold.sum() >= 2 and (~unseen & ~fold).sum() >= 2]
