"""Read the part features and TF-IDF that come with head to beak, in the authors' layout or the later pfc one."""

from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.benchmarks import cub, nabirds
from zslengine.data.benchmarks.classes import SPLIT_TITLES, UNSEEN_CLASSES
from zslengine.data.benchmarks.mat_files import MatFile
from zslengine.data.benchmarks.nabirds import SPECIES_COUNT, read_species
from zslengine.data.dataset import Dataset, left_out
from zslengine.data.term_weights import TermWeights
from zslengine.data.text_files import read_names

FILES = ("pfc_feat_train*.mat", "pfc_feat_test*.mat", "cnn_feat_?part*.mat")
_DATA_SETS = {200: "CUB", SPECIES_COUNT: "NABirds"}
_DIFFICULTY = {"scs": "easy", "sce": "hard"}


def read_part_features(folder: Path, split: str | None) -> Dataset:
    """Each split has its own files, since their encoder learned from its seen classes."""
    tfidf = MatFile(_one(folder, "*TFIDF*.mat", "the term weights"), "PredicateMatrix")
    weights = tfidf.table("PredicateMatrix").astype(np.float32)
    if len(weights) not in _DATA_SETS:
        raise tfidf.fault("PredicateMatrix", f"has {len(weights)} rows, not CUB's 200 or NABirds' {SPECIES_COUNT}")
    name = _DATA_SETS[len(weights)]
    names, notes = _class_names(folder, name, len(weights))
    split, files = _feature_files(folder, split)
    unseen = np.array([number in UNSEEN_CLASSES[name][split] for number in range(1, len(names) + 1)])
    _check_split_files(folder, split, names, unseen)

    label_file = _one(folder, "image_class_labels*.mat", "the labels (the .pkl files are not opened)")
    owners = MatFile(label_file, "imageClassLabels").indices("imageClassLabels", len(names), column=1)
    if files[0].name.startswith("pfc"):
        # Their own labels are pickles, but their rows go class by class, so the counts are enough.
        sides = [np.sort(owners[~unseen[owners]]), np.sort(owners[unseen[owners]])]
        files = [folder / files[0].name.replace("_test", "_train"), folder / files[0].name.replace("_train", "_test")]
        tables = [
            MatFile(file, "pfc_feat").table("pfc_feat", len(side)) for file, side in zip(files, sides, strict=True)
        ]
        owners = np.concatenate(sides)
        notes.append(f"The pfc files' rows are taken to go class by class, with the counts in {label_file.name}.")
    else:
        notes += [f"{file.name} is not used. Put it in a folder of its own to use it." for file in files[1:]]
        files = files[:1]
        tables = [MatFile(files[0], "cnn_feat").columns("cnn_feat", len(owners))]

    parts, widths = len((cub if name == "CUB" else nabirds).ANATOMY.parts), sorted({table.shape[1] for table in tables})
    if len(widths) > 1 or widths[0] % parts:
        raise UserError(
            f"The features in {files[0]} are {some(widths)} wide, which is not {parts} equal parts. Restore the files."
        )
    used, labels = np.unique(owners, return_inverse=True)
    classes = [names[label] for label in used]
    notes += left_out(sorted(set(names) - set(classes)), len(names), "classes have no photo")
    terms = [f"term {column}" for column in range(1, weights.shape[1] + 1)]
    return Dataset(
        name=name,
        folder=folder,
        images=None,
        classes=classes,
        paths=[f"{names[owner]}/{row}" for row, owner in enumerate(owners, start=1)],
        labels=labels,
        notes=notes,
        features=np.concatenate(tables, dtype=np.float32).reshape(len(labels), parts, -1),
        text=TermWeights(classes, terms, weights[used]),
        only_split=split,
    )


def _found(folder: Path, pattern: str) -> list[Path]:
    """The *_term.mat files are vocabularies, and those that start with a dot are macOS's."""
    return sorted(file for file in folder.glob(pattern) if file.name[0] != "." and not file.stem.endswith("_term"))


def _one(folder: Path, pattern: str, purpose: str) -> Path:
    files = _found(folder, pattern)
    if not files:
        raise UserError(f"{folder} has no {pattern} for {purpose}. Add it from the authors' archive.")
    if len(files) > 1:
        raise UserError(f"{folder} has {some(file.name for file in files)} for {purpose}. Keep one.")
    return files[0]


def _feature_files(folder: Path, split: str | None) -> tuple[str, list[Path]]:
    """The split and its files: the authors' own first, as these need no guess at labels, and detected parts first."""
    files = [file for pattern in FILES for file in _found(folder, pattern)]
    files.sort(key=lambda file: (file.name.startswith("pfc"), "ATN" in file.name))
    by_split = {name: [file for file in files if ("hard" in file.stem) == (name == "sce")] for name in _DIFFICULTY}
    offered = [name for name in by_split if by_split[name]]
    if split is not None and split not in offered:
        raise UserError(f"{folder} has no features for the split {split!r}. Choose from {', '.join(offered)}.")
    return split or offered[0], by_split[split or offered[0]]


def _class_names(folder: Path, name: str, count: int) -> tuple[list[str], list[str]]:
    if not (folder / "classes.txt").exists():
        remedy = {
            "CUB": "For names, and SCE validation folds that keep relatives together, add CUB's classes.txt.",
            "NABirds": "For names, add NABirds' classes.txt and hierarchy.txt.",
        }
        note = f"The features' classes go by number. {remedy[name]}"
        return [f"{number:03}.Class_{number}" for number in range(1, count + 1)], [note]
    if name == "NABirds":
        return sorted(set(read_species(folder).values())), []
    names = read_names(folder / "classes.txt")
    if list(names) != list(range(1, count + 1)):
        raise UserError(f"{folder / 'classes.txt'} does not list classes 1 to {count}. Restore it from CUB's archive.")
    return list(names.values()), []


def _check_split_files(folder: Path, split: str, names: list[str], unseen: np.ndarray) -> None:
    """The split is built in. A file that says otherwise must not be passed over."""
    for file in _found(folder, f"train_test_split*_{_DIFFICULTY[split]}.mat"):
        stored = MatFile(file, "train_cid", "test_cid")
        train, test = (set(stored.indices(variable, len(names))) for variable in ("train_cid", "test_cid"))
        if both := [names[label] for label in sorted(train & test)]:
            raise UserError(f"{file} makes {some(both)} both seen and unseen. Restore or remove it.")
        if moved := [names[label] for label in sorted(test ^ set(np.flatnonzero(unseen)))]:
            raise UserError(f"{file} differs from the {SPLIT_TITLES[split]} in {some(moved)}. Restore or remove it.")
