"""Guides and folders drawn at random from labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zslengine.guides.fusion import KINDS, SpeciesEvidence
from zslengine.methods.common.whitening import unit


@dataclass(frozen=True)
class Birds:
    """Photos of some species, and those species' texts."""

    labels: np.ndarray  # (photos,)
    cues: np.ndarray  # (photos, cues)
    appearance: np.ndarray
    images: np.ndarray  # as links may use them
    text_centres: np.ndarray  # (species, ...), as are the rest
    claims: np.ndarray
    common_names: np.ndarray
    scientific_names: np.ndarray | None


@dataclass(frozen=True)
class Trial:
    evidence: SpeciesEvidence
    rows: np.ndarray  # the photos to be named, none of which is an example
    truth: np.ndarray  # each one's row in the guide, or the number of species if it is unlisted

    def of(self, chosen: np.ndarray) -> "Trial":
        return Trial(self.evidence, self.rows[chosen], self.truth[chosen])


def trial(
    birds: Birds,
    listed: np.ndarray,
    present: np.ndarray,
    kinds: np.ndarray,
    random: np.random.Generator,
    *,
    examples: int = 1,
    scientific: bool = False,
) -> Trial:
    """`kinds` is (listed, KINDS) flags. Examples are set aside whether used or not, so that trials compare."""
    aside, centres, counts = [], [], []
    for label in listed:
        own = random.permutation(np.flatnonzero(birds.labels == label))
        aside.append(own[: min(examples, len(own) - 1)])
        centres.append(unit(birds.appearance[aside[-1]].sum(axis=0)))
        counts.append(len(aside[-1]))
    described, named, shown = np.broadcast_to(kinds, (len(listed), len(KINDS))).T[..., None]
    names = birds.scientific_names if scientific and birds.scientific_names is not None else birds.common_names
    evidence = SpeciesEvidence(
        described * birds.text_centres[listed],
        described * birds.claims[listed],
        named * names[listed],
        np.full(len(listed), names is not birds.common_names),
        shown * np.array(centres),
        shown[:, 0] * np.array(counts),
    )
    rows = np.setdiff1d(np.flatnonzero(np.isin(birds.labels, present)), np.concatenate(aside).astype(int))
    row_in_guide = np.full(len(birds.claims), len(listed))
    row_in_guide[listed] = np.arange(len(listed))
    return Trial(evidence, rows, row_in_guide[birds.labels[rows]])


def flags(kinds: Sequence[str]) -> np.ndarray:
    return np.isin(KINDS, kinds)


def some_kinds(count: int, random: np.random.Generator) -> np.ndarray:
    """(count, KINDS) flags, with at least one in each row."""
    return (random.integers(1, 2 ** len(KINDS), count)[:, None] >> np.arange(len(KINDS)) & 1).astype(bool)


def uneven(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Positions in `labels` that leave a fifth of the species whole and one photo of each of the rest."""
    order = random.permutation(len(labels))
    species, first = np.unique(labels[order], return_index=True)
    common = random.choice(species, max(len(species) // 5, 1), replace=False)
    return np.union1d(order[first], np.flatnonzero(np.isin(labels, common)))
