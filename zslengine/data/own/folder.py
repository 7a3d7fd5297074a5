"""Find the files of a user's own data folder."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
from zslengine.data.camera_raw import RAW_SUFFIXES
from zslengine.data.checks.findings import Findings
from zslengine.data.class_names import tidy

LAYOUT = "images/<class>/ (or features.npz) beside attributes.csv (or articles/<class>.txt)"
GUIDES = (
    "To name birds from descriptions with no labelled photo, make a guide: see the Guides page, or `zsl guide --help`."
)
_ROLES = {
    "images": "images",
    "unlabelled": "unlabelled",
    "unlabeled": "unlabelled",
    "articles": "articles",
    "attributes.csv": "attributes",
    "attributes.tsv": "attributes",
    "attributes.xlsx": "attributes",
    "features.npz": "features",
    "features.parquet": "features",
    "unseen.txt": "unseen",
}
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_FOLDERS = ("images", "unlabelled", "articles")
_STRAY = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}


class Samples(NamedTuple):
    """Photos, or the rows of features that stand in for them."""

    paths: list[str]
    classes: list[str]  # of each one; "" where it is unlabelled
    features: np.ndarray | None = None


@dataclass(frozen=True)
class OwnFiles:
    images: Path | None = None
    unlabelled: Path | None = None
    articles: Path | None = None
    attributes: Path | None = None
    features: Path | None = None
    unseen: Path | None = None


def is_stray(name: str) -> bool:
    """What operating systems, editors and office programs leave behind."""
    return name.startswith((".", "~$")) or name.endswith(("~", ":Zone.Identifier")) or name.lower() in _STRAY


def visible_entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_stray(entry.name))


def roles_in(folder: Path) -> set[str]:
    try:
        return {role for entry in folder.iterdir() if (role := _role(entry))}
    except OSError:  # not a folder, or one that is closed to this user
        return set()


def find_layout(folder: Path, findings: Findings) -> OwnFiles:
    found, unused, sheets = defaultdict(list), [], []
    for entry in visible_entries(folder):
        if role := _role(entry):
            found[role].append(entry)
        elif entry.suffix.lower() in _SPREADSHEETS:
            sheets.append(entry.name)
        elif entry.is_dir() or _is_photo(entry) or entry.name.lower().startswith(tuple(_ROLES.values())):
            unused.append(entry.name)
    findings.note("layout", "Files and folders that are no part of the layout are not read", unused)
    findings.note("layout", "Spreadsheets are not read unless they are called attributes.csv, .tsv or .xlsx", sheets)
    for role, entries in found.items():
        if len(entries) > 1:
            findings.refuse("layout", f"'{role}' is there twice", "Keep one.", [entry.name for entry in entries])
    return OwnFiles(**{role: entries[0] for role, entries in found.items()})


def list_photos(layout: OwnFiles, findings: Findings) -> Samples:
    """No photo is opened."""
    photos: dict[str, str] = {}
    others, loose = [], []
    for top in filter(None, (layout.images, layout.unlabelled)):
        for parts in _files(top, (top.name,), frozenset(), findings):
            path = "/".join(parts)
            if not _is_photo(top.parent / path):
                others.append(path)
            elif top == layout.unlabelled:
                photos[path] = ""
            elif len(parts) >= 3 and tidy(parts[1]):
                photos[path] = tidy(parts[1])
            else:
                loose.append(path)
    findings.note_with_count("layout", "Files that are not photos are left out", others)
    findings.note_with_count("layout", "Photos in no class's folder are left out", loose)
    twins = _raw_twins([path for path, name in photos.items() if name])
    findings.note_with_count("duplicate", "RAW files beside another photo of the same name are left out", sorted(twins))
    photos = {path: name for path, name in photos.items() if path not in twins}
    garbled = [path for path in photos if path != path.encode(errors="replace").decode()]
    findings.refuse("layout", "Photos have names that are not valid UTF-8", "Rename them.", garbled)
    if layout.images:
        _check_class_folders(layout.images, set(photos.values()), findings)
    return Samples(list(photos), list(photos.values()))


def _raw_twins(paths: list[str]) -> set[str]:
    """A camera may save each shot twice, and the two could land on both sides of the split."""
    raw = {path for path in paths if Path(path).suffix.lower() in RAW_SUFFIXES}
    developed = {path.rpartition(".")[0] for path in paths if path not in raw}
    return {path for path in raw if path.rpartition(".")[0] in developed}


def _check_class_folders(images: Path, classes: set[str], findings: Findings) -> None:
    folders = defaultdict(list)
    for entry in filter(Path.is_dir, visible_entries(images)):
        folders[tidy(entry.name)].append(entry.name)
    twins = [" and ".join(map(ascii, names)) for names in folders.values() if len(names) > 1]
    findings.refuse("layout", "Class folders have names that look the same", "Merge or rename them.", twins)
    findings.note("layout", "Class folders hold no photo", [name for name in folders if name not in classes])


def _files(
    folder: Path, parts: tuple[str, ...], above: frozenset[Path], findings: Findings
) -> Iterator[tuple[str, ...]]:
    """Follows links, except those that lead back to a folder above."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = visible_entries(folder)
    except OSError as error:
        findings.refuse("layout", f"{'/'.join(parts)} cannot be opened: {error.strerror}", "Check its permissions.")
        return
    for entry in entries:
        if os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            yield from _files(entry, (*parts, entry.name), above | {real}, findings)
        else:
            yield (*parts, entry.name)


def _role(entry: Path) -> str | None:
    role = _ROLES.get(entry.name.lower())
    return role if role and entry.is_dir() == (role in _FOLDERS) else None


def _is_photo(file: Path) -> bool:
    return file.suffix.lower() in PHOTO_SUFFIXES
