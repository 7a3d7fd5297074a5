"""Divide classes into seen and unseen, and photos into training and test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.core.files import digest_arrays, digest_values
from zslengine.data.benchmarks.classes import NABIRDS_GROUPS, PROPOSED_VALIDATION, SPLIT_TITLES, UNSEEN_CLASSES
from zslengine.data.benchmarks.xlsa17 import is_xlsa17, read_xlsa17_lists, relative_path
from zslengine.data.dataset import OWN, UNLABELLED, Dataset, class_number, name_key, species_name
from zslengine.data.own.split import own_unseen
from zslengine.data.text_files import read_lines

VALIDATION_FOLDS = 3
_LIST_FILES = ("trainval.txt", "test_seen.txt", "test_unseen.txt")  # in the order of Role
_NABIRDS_CAVEAT = (
    "The split has the published class ids. Which NABirds species each id means is inferred from the hierarchy, "
    "and not confirmed by the authors' files."
)
_CAVEATS = {
    ("NABirds", "scs"): _NABIRDS_CAVEAT,
    ("NABirds", "sce"): _NABIRDS_CAVEAT,
    ("SUN", "ss"): "SUN's Standard Split has the Proposed Split's classes here, which is not confirmed to be right.",
}


class Role(IntEnum):
    TRAIN = 0
    TEST_SEEN = 1
    TEST_UNSEEN = 2
    UNLABELLED = 3


@dataclass(frozen=True)
class Split:
    dataset: str  # as in Dataset.name
    name: str
    classes: list[str]
    unseen: np.ndarray  # (classes,) flags
    paths: list[str]
    labels: np.ndarray  # (photos,) rows of `classes`, or UNLABELLED
    roles: np.ndarray  # (photos,) Role
    folds: np.ndarray  # (validation folds, classes) flags; there may be no fold
    notes: list[str]
    digests: list[str] | None = None  # of each photo of a user's own data, where a path alone identifies nothing
    as_written: bool | None = None  # set for own data, but not in the runs of version 0.1.0

    def rows(self, *roles: Role) -> np.ndarray:
        return np.flatnonzero(np.isin(self.roles, roles))

    @cached_property
    def names(self) -> list[str]:
        """For tables and exports: a benchmark's in words, and a user's own as they wrote them.

        An earlier run of own data keeps the words that its exports and links have had, unless they merge classes.
        """
        words = [species_name(name) for name in self.classes]
        is_merged = self.dataset == OWN and len(set(words)) < len(words)
        return self.classes if self.as_written or is_merged else words

    def pool_rows(self) -> np.ndarray:
        """What a transductive method learns from without labels: the unseen test photos and the unlabelled ones."""
        rows = self.rows(Role.TEST_UNSEEN, Role.UNLABELLED)
        # Own data is listed class by class, so its order would let the labels steer a method's random draws.
        return rows if self.digests is None else rows[np.argsort(np.array(self.digests)[rows], kind="stable")]

    def shows(self, row: int, dataset: Dataset, its_row: int) -> bool:
        """Whether the data's photo of the same path is the very one that the split had."""
        try:
            return self.digests is None or self.digests[row] == dataset.digest(its_row)
        except OSError:
            return False

    @property
    def has_photos(self) -> np.ndarray:
        """(classes,) flags for those with a labelled photo."""
        return np.isin(np.arange(len(self.classes)), self.labels)

    @property
    def identity(self) -> str | None:
        """Equal for two splits of own data that have the same photos, labels and unseen classes."""
        if self.digests is None:
            return None
        return digest_values(self.classes, self.digests, digest_arrays(self.labels.astype(np.int32), self.unseen))[:8]


def make_split(name: str | None, photos: Dataset | Split, seed: int, lists: Path | None = None) -> Split:
    """With no name, the data set's own split.

    `lists` gives the Proposed Split by image: a folder with its three image lists, or an xlsa17 data set folder.
    """
    dataset = photos.name if isinstance(photos, Dataset) else photos.dataset
    offered = [OWN] if dataset == OWN else list(UNSEEN_CLASSES[dataset])
    if isinstance(photos, Dataset) and photos.only_split:
        offered = [photos.only_split]
    name = name or offered[0]
    if name not in offered:
        raise UserError(f"There is no split {name!r} of this {dataset} data. Choose from {', '.join(offered)}.")
    if dataset == OWN:
        if lists:
            raise UserError("Image lists belong to the Proposed Split. Leave them out, and use unseen.txt.")
        return _own_split(photos, seed) if isinstance(photos, Dataset) else photos
    if lists and name != "ps" and not is_xlsa17(lists):  # xlsa17 also serves for its attributes
        raise UserError(f"Image lists belong to the Proposed Split. Leave them out for {name}.")
    if isinstance(photos, Dataset):
        lists = lists or photos.split_lists

    unseen = _among(photos.classes, UNSEEN_CLASSES[dataset][name])
    if unseen.sum() < 1 or (~unseen).sum() < 2:
        raise UserError(
            f"The {SPLIT_TITLES[name]} finds {(~unseen).sum()} seen and {unseen.sum()} unseen classes in this data, "
            "and needs at least 2 and 1. Add classes or choose another split."
        )
    notes = [_CAVEATS[dataset, name]] if (dataset, name) in _CAVEATS else []
    if lists and name == "ps":
        roles = _listed_roles(lists, photos, unseen)
    else:
        roles = seeded_roles(photos.labels, unseen, seed)
        reason = "image lists were not given" if name == "ps" else "definition has no seen test photos"
        notes += [f"The {SPLIT_TITLES[name]}'s {reason}, so a fifth of the seen photos is held out with seed {seed}."]
    folds = _validation_folds(dataset, name, photos.classes, unseen)
    return Split(dataset, name, photos.classes, unseen, photos.paths, photos.labels, roles, folds, notes)


def _own_split(photos: Dataset, seed: int) -> Split:
    unseen, notes = own_unseen(photos, seed)
    roles, folds = photos.roles, _validation_folds(OWN, OWN, photos.classes, unseen)
    if roles is None:
        roles = seeded_roles(photos.labels, unseen, seed)
        notes.append(f"A fifth of each seen class's photos is held out with seed {seed}.")
    else:
        notes.append("The data's own lists say which photos are for training and for testing.")
    digests = [photos.digest(row) for row in range(len(photos.paths))]
    return Split(OWN, OWN, photos.classes, unseen, photos.paths, photos.labels, roles, folds, notes, digests, True)


def seeded_roles(labels: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
    """Hold out a fifth of each seen class."""
    random = np.random.default_rng(seed)
    roles = np.where(unseen[labels], Role.TEST_UNSEEN, Role.TRAIN)
    roles[labels == UNLABELLED] = Role.UNLABELLED
    for label in np.flatnonzero(~unseen):
        rows = np.flatnonzero(labels == label)
        roles[random.permutation(rows)[: round(len(rows) / 5)]] = Role.TEST_SEEN
    return roles


def _among(classes: Sequence[str], published: frozenset[int] | frozenset[str]) -> np.ndarray:
    if keys := {name_key(name) for name in published if isinstance(name, str)}:
        return np.array([name_key(name) in keys for name in classes])
    if unnumbered := [name for name in classes if class_number(name) is None]:
        raise UserError(f"Splits go by CUB's class numbers, which {some(unnumbered)} lack. Restore classes.txt.")
    return np.array([class_number(name) in published for name in classes])


def _read_lists(folder: Path) -> dict[str, list[str]]:
    if is_xlsa17(folder):
        return read_xlsa17_lists(folder)
    if lacking := [file for file in _LIST_FILES if not (folder / file).exists()]:
        raise UserError(f"{folder} lacks {some(lacking)}. Give the image lists, or a folder such as xlsa17/data/CUB.")
    return {file: [relative_path(line.text) for line in read_lines(folder / file)] for file in _LIST_FILES}


def _listed_roles(folder: Path, photos: Dataset | Split, unseen: np.ndarray) -> np.ndarray:
    def refuse(cause: str, remedy: str = "Correct or restore them.") -> UserError:
        return UserError(f"The lists in {folder} {cause}. {remedy}")

    def class_names(labels: Iterable[np.integer]) -> str:
        return some(photos.classes[label] for label in sorted(labels))

    lists = _read_lists(folder)
    for first, second in combinations(lists, 2):
        if doubled := sorted(set(lists[first]) & set(lists[second])):
            raise refuse(f"have {some(doubled)} in both {first} and {second}")
    listed = {path: Role(role) for role, paths in enumerate(lists.values()) for path in paths}
    if lacking := [path for path in photos.paths if path not in listed]:
        raise refuse(f"lack {some(lacking)}", "Give each photo's path once, from its class folder on.")
    roles = np.array([listed[path] for path in photos.paths])

    listed_unseen = set(photos.labels[roles == Role.TEST_UNSEEN])
    if both := listed_unseen & set(photos.labels[roles != Role.TEST_UNSEEN]):
        raise refuse(f"make {class_names(both)} both seen and unseen")
    if moved := listed_unseen ^ set(np.flatnonzero(unseen)):
        raise refuse(f"put {class_names(moved)} on the wrong side of the Proposed Split")
    if untrained := set(np.flatnonzero(~unseen)) - set(photos.labels[roles == Role.TRAIN]):
        raise refuse(f"leave {class_names(untrained)} with no training photo", "Add photos, or omit the lists.")
    return roles


def _validation_folds(dataset: str, name: str, classes: Sequence[str], unseen: np.ndarray) -> np.ndarray:
    """Seen classes that stand in for unseen ones while settings are chosen: flags, one row a fold.

    The Proposed Split has its published fold. The others deal their seen classes into three, SCE by whole
    groups (gulls, sparrows) since its unseen classes have no seen relatives. Folds that are too small are left out.
    """
    if name == "ps":
        folds = [_among(classes, PROPOSED_VALIDATION[dataset])]
    else:
        groups = [_relatives(dataset, label) if name == "sce" else label for label in classes]
        dealt = list(dict.fromkeys(group for group, hidden in zip(groups, unseen, strict=True) if not hidden))
        folds = [np.isin(groups, dealt[first::VALIDATION_FOLDS]) & ~unseen for first in range(VALIDATION_FOLDS)]
    kept = [fold for fold in folds if fold.sum() >= 2 and (~unseen & ~fold).sum() >= 2]
    return np.array(kept, bool).reshape(-1, len(unseen))


def _relatives(dataset: str, label: str) -> str:
    if dataset == "NABirds" and (number := class_number(label)):
        return str(NABIRDS_GROUPS[number - 1])
    return species_name(label).split()[-1]
