"""From likelihood ratios to probabilities, for photos alone or helping each other.

"None of these" is one more answer, so a photo's probabilities for the species add up to less than 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from zslengine.guides.links import Links
from zslengine.methods.common.whitening import unit

Status = Literal["named", "doubtful", "not listed", "no bird", "unreadable"]

# The share of birds expected to be unlisted, until a folder shows otherwise, and how many photos that guess is worth.
UNLISTED_SHARE = 0.3
UNLISTED_SHARE_PHOTOS = 10
NAMED_FROM = 0.85
NOT_LISTED_FROM = 0.5
SHORTLIST = 12
ROUNDS = 3
# How sharply a species' centre favours the photos with the highest ratios for it.
OWNERSHIP = 1.0
ABSENT_BELOW = 0.02
CERTAIN = 200.0
SCORES_AT_ONCE = 2**22
UNCORRECTED = -1


class Refinement(NamedTuple):
    """How much a photo with full support takes from the others."""

    own: float  # the change in the weight of its own evidence
    neighbours: float  # the weight of the mean evidence of its kind
    listed: float  # added to every species' log ratio
    corrections: float  # the weight of corrected photos among its kind
    centre: float  # the weight of its cosine with a species' centre in this folder
    neutral_cosine: float  # the cosine at which that centre speaks neither for nor against


@dataclass(frozen=True)
class Ranking:
    labels: np.ndarray  # (photos, shortlist) rows of the guide, the likeliest first
    probabilities: np.ndarray  # (photos, shortlist)
    unlisted: np.ndarray  # (photos,) the probability of none of these

    @cached_property
    def statuses(self) -> list[Status]:
        return list(map(status_of, self.probabilities[:, 0], self.unlisted))


def status_of(best: float, unlisted: float) -> Status:
    return "named" if best >= NAMED_FROM else "not listed" if unlisted >= NOT_LISTED_FROM else "doubtful"


def probabilities_alone(ratios: np.ndarray) -> np.ndarray:
    """(..., species + 1) from log ratios (..., species). None of these comes last."""
    none = np.full((*ratios.shape[:-1], 1), _none_of(ratios.shape[-1]))
    return softmax(np.concatenate([ratios, none], axis=-1), axis=-1)


def rank_alone(cues: np.ndarray, classifier: np.ndarray, corrected: np.ndarray | None = None) -> Ranking:
    taught, is_answer = _answers(np.full(len(cues), UNCORRECTED) if corrected is None else corrected, len(classifier))
    labels, ratios, rest = _shortlists(cues, classifier, taught, CERTAIN * is_answer[:, :-1])
    return _ranking(labels, np.c_[ratios, rest, CERTAIN * is_answer[:, -1] + _none_of(len(classifier))])


def rank_together(
    cues: np.ndarray,
    classifier: np.ndarray,
    appearance: np.ndarray,
    links: Links,
    corrected: np.ndarray,
    settings: Refinement,
) -> Ranking:
    """Photos of a kind pool their evidence. Then each species' centre moves to the photos that fit it best.

    A centre draws photos like those and repels others, so a look-alike cannot share the name. Nothing expects a species
    to be present or common, and a photo with none of its kind keeps its own answer. `corrected` holds each photo's
    true row, the number of species for none of these, or UNCORRECTED.
    """
    species, support, known = len(classifier), links.support[:, None], corrected != UNCORRECTED
    pooled = cues + support * (settings.own * cues + settings.neighbours * links.spread(cues))
    taught, is_answer = _answers(corrected, species)
    votes = settings.corrections * np.sqrt(links.spread(is_answer.astype(np.float32))) + CERTAIN * is_answer
    labels, ratios, rest = _shortlists(pooled, classifier, taught, votes[:, :-1])
    none, typical = votes[:, -1] - settings.listed * support[:, 0], unit(links.spread(appearance))

    logits = np.c_[ratios, rest, none + _none_of(species)]
    for _ in range(ROUNDS):
        belief = softmax(logits, axis=1)
        presence, cosines = _against_centres(appearance, typical, labels, ratios, belief[:, :-2], known)
        moved = settings.centre * support * presence * (cosines - settings.neutral_cosine)
        # Each photo is left out of the share that makes its own prior, or it would confirm itself.
        unlisted = belief[:, -1].sum() - belief[:, -1] + UNLISTED_SHARE * UNLISTED_SHARE_PHOTOS
        share = unlisted / (len(cues) - 1 + UNLISTED_SHARE_PHOTOS)
        logits = np.c_[ratios + moved, rest, none + np.log(species * share / (1 - share))]
    return _ranking(labels, logits)


def _answers(corrected: np.ndarray, species: int) -> tuple[np.ndarray, np.ndarray]:
    """The species that corrections name, and flags (photos, those species and none of these)."""
    taught = np.setdiff1d(corrected, [UNCORRECTED, species])
    return taught, corrected[:, None] == np.r_[taught, species]


def _against_centres(
    appearance: np.ndarray,
    typical: np.ndarray,
    labels: np.ndarray,
    ratios: np.ndarray,
    belief: np.ndarray,
    known: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each photo's shortlist: how surely the species is in the folder, and the cosine with its centre there."""
    presence, best = np.zeros(labels.max() + 1), np.full(labels.max() + 1, -CERTAIN)
    np.maximum.at(presence, labels, belief)
    np.maximum.at(best, labels[~known], ratios[~known])
    presence[presence < ABSENT_BELOW] = 0
    weights = belief * np.exp(OWNERSHIP * (ratios - best[labels]).clip(-CERTAIN, 0))
    starts = np.arange(len(labels) + 1) * labels.shape[1]
    shares = sparse.csr_array((weights.astype(np.float32).ravel(), labels.ravel(), starts))
    # A last centre of zeros stands for all the absent species.
    present = np.flatnonzero(presence)
    centres = np.pad(unit(shares[:, present].T @ appearance), ((0, 1), (0, 0)))
    column = np.full(len(presence), len(present))
    column[present] = np.arange(len(present))
    cosines = np.zeros(labels.shape, np.float32)
    for chunk in _chunks(len(labels), len(centres)):
        cosines[chunk] = np.take_along_axis(typical[chunk] @ centres.T, column[labels[chunk]], axis=1)
    return presence[labels], cosines


def _chunks(photos: int, species: int) -> list[slice]:
    step = max(SCORES_AT_ONCE // species, 1)
    return [slice(start, start + step) for start in range(0, photos, step)]


def _none_of(species: int) -> float:
    """The logit of none of these, where each species' is its log ratio."""
    return float(np.log(species * UNLISTED_SHARE / (1 - UNLISTED_SHARE)))


def _shortlists(
    cues: np.ndarray, classifier: np.ndarray, favoured: np.ndarray, bonus: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each photo's best species, their log ratios, and the log of the sum of all the others' ratios."""
    count = min(SHORTLIST, len(classifier))
    labels, best, rest = np.zeros((len(cues), count), np.int32), np.zeros((len(cues), count)), np.zeros(len(cues))
    for chunk in _chunks(len(cues), len(classifier)):
        ratios = cues[chunk] @ classifier.T
        ratios[:, favoured] += bonus[chunk]
        labels[chunk] = np.argpartition(-ratios, count - 1, axis=1)[:, :count]
        best[chunk] = np.take_along_axis(ratios, labels[chunk], axis=1)
        np.put_along_axis(ratios, labels[chunk], -1e4, axis=1)
        rest[chunk] = logsumexp(ratios, axis=1)
    return labels, best, rest


def _ranking(labels: np.ndarray, logits: np.ndarray) -> Ranking:
    """`logits` are of the shortlist, the other species and none of these."""
    order, belief = np.argsort(-logits[:, :-2], axis=1, kind="stable"), softmax(logits, axis=1)
    return Ranking(np.take_along_axis(labels, order, axis=1), np.take_along_axis(belief, order, axis=1), belief[:, -1])
