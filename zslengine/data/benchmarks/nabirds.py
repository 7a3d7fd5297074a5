"""Read NABirds, with the plumages of a species merged into one class (head to beak, Section 4.1)."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.anatomy import Anatomy, Part
from zslengine.data.benchmarks.cub_tables import read_boxes, read_class_ids, read_keypoints, read_photo_list
from zslengine.data.dataset import Dataset, left_out
from zslengine.data.text_files import read_lines, read_names, read_photo_names

SPECIES_COUNT = 404
ANATOMY = Anatomy(
    ("bill", "crown", "nape", "left eye", "right eye", "belly", "breast", "back", "tail", "left wing", "right wing"),
    {
        "head": Part(("bill", "crown", "nape", "left eye", "right eye"), 0.07),
        "back": Part(("back",), 0.14),
        "belly": Part(("belly",), 0.14),
        "breast": Part(("breast",), 0.14),
        "wing": Part(("left wing", "right wing"), 0.17),
        "tail": Part(("tail",), 0.14),
    },
)


def read_nabirds(root: Path) -> Dataset:
    species = read_species(root)
    photos, notes = read_photo_list(root)
    names = [species[leaf] for leaf in read_class_ids(root, list(photos), species)]
    classes, labels = np.unique(names, return_inverse=True)
    notes += left_out(sorted(set(species.values()) - set(names)), SPECIES_COUNT, "classes have no photo")

    credits = read_photo_names(root / "photographers.txt") if (root / "photographers.txt").exists() else {}
    if uncredited := [path for key, path in photos.items() if not credits.get(key)]:
        notes.append(f"photographers.txt credits nobody for {some(uncredited, 1)}.")
    return Dataset(
        name="NABirds",
        folder=root,
        images=root / "images",
        classes=classes.tolist(),
        paths=list(photos.values()),
        labels=labels,
        boxes=read_boxes(root, list(photos)),
        keypoints=read_keypoints(root, list(photos), range(len(ANATOMY.keypoints))),
        notes=notes,
        photographers=[credits.get(key, "") for key in photos],
    )


def read_species(root: Path) -> dict[int, str]:
    """The class of each leaf of the hierarchy, such as "001.Black-bellied_Plover".

    A species is ranked by its own id where it merges several leaves, and otherwise by its one leaf's. The paper does
    not give this order, but under it the 81 published SCE ids are exactly 11 whole super-categories.
    """
    names, table = read_names(root / "classes.txt"), root / "hierarchy.txt"
    parents = _read_parents(table)
    if unknown := sorted({*parents, *parents.values()} - set(names)):
        raise UserError(f"{root / 'classes.txt'} lacks class {some(unknown)}. Restore it from the archive.")
    # A lost line could renumber the species, and with them the splits.
    if orphans := sorted(set(names) - set(parents) - {0}):
        raise UserError(f"{table} gives class {some(orphans)} no parent. Restore it from the archive.")
    leaves = defaultdict(list)
    for leaf in set(parents) - set(parents.values()):
        leaves[parents[leaf]].append(leaf)
    if len(leaves) != SPECIES_COUNT:
        raise UserError(f"{table} has {len(leaves)} species, not {SPECIES_COUNT}. Restore it from the archive.")
    ranked = sorted(leaves, key=lambda species: species if len(leaves[species]) > 1 else leaves[species][0])
    return {
        leaf: f"{number:03}.{'_'.join(names[species].split())}"
        for number, species in enumerate(ranked, start=1)
        for leaf in leaves[species]
    }


def _read_parents(table: Path) -> dict[int, int]:
    parents: dict[int, int] = {}
    for line in read_lines(table):
        child, parent = map(int, line.numbers(2))
        if parents.setdefault(child, parent) != parent:
            raise line.fault(f"class {child} already has another parent")
    return parents
