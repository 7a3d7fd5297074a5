"""Pick the terms worth showing from a term-by-part table."""

import re
from collections.abc import Sequence

import numpy as np

# The solver shrinks a dropped link towards zero without reaching it.
NEGLIGIBLE_SHARE = 1e-3


def without_negligible(connectivity: np.ndarray) -> np.ndarray:
    return np.where(connectivity >= NEGLIGIBLE_SHARE * connectivity.max(), connectivity, 0)


def matching_terms(terms: Sequence[str], search: str) -> np.ndarray:
    """Flags for the terms that contain any word of the search."""
    words = re.findall(r"\w+", search.casefold())
    return np.array([any(word in term for word in words) for term in terms])


def strongest_terms(connectivity: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    """Columns of `connectivity` (parts, terms), grouped by their strongest part.

    The parts take turns to name a term, as the head would otherwise take most places.
    """
    columns = np.flatnonzero(allowed)
    strength, part = connectivity[:, columns].max(axis=0), connectivity[:, columns].argmax(axis=0)
    turn = np.empty(len(columns))
    for own in (np.flatnonzero(part == number) for number in range(len(connectivity))):
        turn[own[np.argsort(-strength[own])]] = np.arange(len(own))
    chosen = np.lexsort((-strength, turn, strength == 0))[:count]
    return columns[chosen[np.lexsort((-strength[chosen], part[chosen], strength[chosen] == 0))]]
