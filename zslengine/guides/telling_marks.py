"""The field marks that tell two species apart, and which of the two a photo shows."""

from typing import NamedTuple

import numpy as np

from zslengine.birds.marks.vocabulary import TRAITS

KNOWN_FROM = 0.3
# A species has a mark too if that is at least this share as strong as its leading one.
SHARED_FROM = 0.75
CLEAR_LEAD = 0.15
MOST_LISTED = 4


class TellingMark(NamedTuple):
    part: str
    of_species: str | None  # such as "red crown"; None if nothing is known of this trait
    of_rival: str | None
    favours: str | None  # "species" or "rival", if the photo clearly shows one of the two marks


def filled_in(marks: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """`fallback` speaks for the traits of which `marks` says nothing."""
    traits = [(marks if marks[trait.columns].max() >= KNOWN_FROM else fallback)[trait.columns] for trait in TRAITS]
    return np.concatenate(traits)


def telling_marks(species: np.ndarray, rival: np.ndarray, photo: np.ndarray) -> list[TellingMark]:
    """All three are (marks,). Traits that are known of both come first, then those that the photo is clearest on."""
    if min(species.max(), rival.max()) < KNOWN_FROM:
        return []  # every mark of the other would pass for a difference
    found = []
    for trait in TRAITS:
        ours, theirs, shown = species[trait.columns], rival[trait.columns], photo[trait.columns]
        first, second = (int(own.argmax()) if own.max() >= KNOWN_FROM else None for own in (ours, theirs))
        if first is not None and second is not None:
            if theirs[first] >= SHARED_FROM * theirs[second] or ours[second] >= SHARED_FROM * ours[first]:
                continue
        elif first is second:
            continue
        lead = float((0 if first is None else shown[first]) - (0 if second is None else shown[second]))
        favours = None if abs(lead) < CLEAR_LEAD else "species" if lead > 0 else "rival"
        if None not in (first, second) or favours:
            of_species, of_rival = (None if at is None else trait.marks[at].phrase for at in (first, second))
            found.append((None in (first, second), -abs(lead), TellingMark(trait.part, of_species, of_rival, favours)))
    return [mark for *_, mark in sorted(found, key=lambda entry: entry[:2])[:MOST_LISTED]]
