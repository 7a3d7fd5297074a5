"""A sorted folder in two dimensions. The photos are laid out once, and both kinds of centre are placed among them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from zslengine.guides.fusion import classifier
from zslengine.guides.ranking import Ranking, rank_alone
from zslengine.maps.neighbours import ANCHORS
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, SortedPhoto

TEXT_KINDS = ("descriptions", "names")


@dataclass(frozen=True)
class FolderMap:
    """An answer is a row of `species`, or their number for "not listed"."""

    photos: list[SortedPhoto]  # those with a bird
    positions: np.ndarray  # (photos, 2)
    species: list[str]  # those that some photo is named or doubtful as, before or after
    has_text: bool
    before: np.ndarray  # (photos,) each photo's answer alone: by the texts, or by the example photos if there are none
    after: np.ndarray  # (photos,) the sort's answers
    text_centres: np.ndarray  # (species, 2) amid the photos that its texts alone fit best; NaN with no text in use
    moved_centres: np.ndarray  # (species, 2) amid the photos that it was given; NaN with none


def folder_map(folder: SortedFolder) -> FolderMap:
    photos = [photo for photo in folder.photos if photo.row is not None and photo.species]
    rows, none = np.array([photo.row for photo in photos], int), len(folder.guide.species)
    positions, cues = folder.stored.positions[rows], folder.cues[rows]
    texts = folder.namer.evidence.only(TEXT_KINDS, np.arange(none))
    is_written = np.asarray(texts.kinds.any(axis=1))
    weights = classifier(texts, folder.namer.fusion.weights) if is_written.any() else folder.namer.classifier
    answers = np.array([_answers(rank_alone(cues, weights), none), _answers(folder.ranking, none)[rows]])
    labels = np.setdiff1d(answers, [none])
    before, after = np.searchsorted(labels, answers)
    text, moved = np.full((2, len(labels), 2), np.nan)
    for at, ratios in enumerate(weights[labels] @ cues.T):
        if (own := after == at).any():
            # The median stays inside the main cluster, where a mean would be drawn off by one stray photo.
            moved[at] = np.median(positions[own], axis=0)
        if is_written[labels[at]]:
            best = np.argsort(-ratios)[:ANCHORS]
            text[at] = softmax(ratios[best]) @ positions[best]
    names = [folder.guide.names[label] for label in labels]
    return FolderMap(photos, positions, names, bool(is_written.any()), before, after, text, moved)


def _answers(ranking: Ranking, none: int) -> np.ndarray:
    return np.where(np.array(ranking.statuses, str) == "not listed", none, ranking.labels[:, 0])
