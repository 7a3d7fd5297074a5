"""Read the maps of the unseen classes, which every AIBE run has. Newer runs also have an atlas."""

from dataclasses import dataclass

import numpy as np

from zslengine.data.dataset import species_name
from zslengine.data.splits import Role
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

TWINS = {"without_usa": "Without USA", "with_usa": "With USA"}


@dataclass(frozen=True)
class TwinMap:
    centres: np.ndarray  # (species, 2) semantic centres
    distance: np.ndarray  # (species,) from the visual centre, in the embedding space
    predicted: np.ndarray  # (photos,) rows of `species`
    accuracy: np.ndarray  # (species,) in percent; NaN with no photo


@dataclass(frozen=True)
class Map:
    species: list[str]
    labels: np.ndarray  # (photos,) rows of `species`
    photos: np.ndarray  # (photos, 2)
    visual_centres: np.ndarray  # (species, 2)
    twins: dict[str, TwinMap]


def read_map(run: RunFolder, projection: str) -> Map:
    split, arrays = read_split(run), run.read_arrays("layouts")
    unseen = np.flatnonzero(split.unseen)
    labels = np.searchsorted(unseen, split.labels[split.rows(Role.TEST_UNSEEN)])
    twins = {}
    for twin in TWINS:
        predicted = np.searchsorted(unseen, arrays[f"{twin}.predicted"])
        sizes = np.bincount(labels, minlength=len(unseen))
        accuracy = 100 * np.bincount(labels, predicted == labels, len(unseen)) / np.where(sizes > 0, sizes, np.nan)
        twins[twin] = TwinMap(arrays[f"{projection}.{twin}"], arrays[f"{twin}.distance"], predicted, accuracy)
    species = [species_name(split.classes[label]) for label in unseen]
    return Map(species, labels, arrays[f"{projection}.photos"], arrays[f"{projection}.visual"], twins)
