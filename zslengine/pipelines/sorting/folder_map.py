"""A sorted folder in two dimensions. The photos are laid out once, and both kinds of centre are placed among them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from zslengine.guides.fusion import classifier
from zslengine.maps.neighbours import ANCHORS, distance_of, unit
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, SortedPhoto

TEXT_KINDS = ("descriptions", "names")


@dataclass(frozen=True)
class FolderMap:
    photos: list[SortedPhoto]  # those with a bird
    positions: np.ndarray  # (photos, 2)
    species: list[str]  # those that some photo is named or doubtful as
    sizes: np.ndarray  # (species,) how many
    text_centres: np.ndarray  # (species, 2) amid the photos that its texts alone fit best; NaN with no text in use
    moved_centres: np.ndarray  # (species, 2) amid the photos that it was given
    distances: np.ndarray  # (species,) from its description's centre to its photos', in the true space; NaN with none


def folder_map(folder: SortedFolder) -> FolderMap:
    photos = [photo for photo in folder.photos if photo.row is not None and photo.species]
    rows = np.array([photo.row for photo in photos], int)
    given = rows[np.array([photo.status != "not listed" for photo in photos], bool)]
    labels, owners, sizes = np.unique(folder.ranking.labels[given, 0], return_inverse=True, return_counts=True)
    positions, evidence = folder.stored.positions, folder.namer.evidence.only(TEXT_KINDS, labels)
    text, moved = np.full((2, len(labels), 2), np.nan)
    distances = np.full(len(labels), np.nan)
    by_text = classifier(evidence, folder.namer.fusion.weights) @ folder.cues.T if len(labels) else []
    for at, ratios in enumerate(by_text):
        own = given[owners == at]
        # The median stays inside the main cluster, where a mean would be drawn off by one stray photo.
        moved[at] = np.median(positions[own], axis=0)
        if evidence.kinds[at].any():
            best = rows[np.argsort(-ratios[rows])[:ANCHORS]]
            text[at] = softmax(ratios[best]) @ positions[best]
        if evidence.text_centres[at].any():
            distances[at] = distance_of(evidence.text_centres[at] @ unit(folder.appearance[own].sum(axis=0)))
    names = [folder.guide.names[label] for label in labels]
    return FolderMap(photos, positions[rows], names, sizes, text, moved, distances)
