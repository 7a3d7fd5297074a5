"""Read a text model's part-by-term table: the terms worth showing, and how the parts compare."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy

from zslengine.birds.phrases import lexicon

# The solver shrinks a dropped link towards zero without reaching it.
NEGLIGIBLE_SHARE = 1e-3
TOP_TERMS = 30
# The strongest terms are mostly names of birds, so these pick out the visual ones.
WORD_LISTS = {
    "Visual terms": lexicon.VISUAL_WORDS,
    "Body words": lexicon.VISUAL_WORDS & {*lexicon.PLACES, *lexicon.HAVING},
    "Colours": lexicon.VISUAL_WORDS & {*lexicon.COLOURS},
}
# The axis of a (parts, terms) table along which the strongest link becomes 1.
SCALES = {"Per term": 0, "Per part": 1}


def without_negligible(connectivity: np.ndarray) -> np.ndarray:
    return np.where(connectivity >= NEGLIGIBLE_SHARE * connectivity.max(), connectivity, 0)


def matching_terms(terms: Sequence[str], search: str) -> np.ndarray:
    """Flags for the terms that contain any word of the search."""
    words = re.findall(r"\w+", search.casefold())
    return np.array([any(word in term.casefold() for word in words) for term in terms])


def listed_terms(terms: Sequence[str], word_list: str) -> np.ndarray:
    return np.array([term in WORD_LISTS[word_list] for term in terms])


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


def clustered(connectivity: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The columns in an order that puts terms with like links together, however strong. Dropped terms come last."""
    is_linked = connectivity[:, columns].any(axis=0)
    linked = columns[is_linked]
    if len(linked) > 2:
        tree = hierarchy.linkage(connectivity[:, linked].T, "average", "cosine", optimal_ordering=True)
        linked = linked[hierarchy.leaves_list(tree)]
    return np.concatenate([linked, columns[~is_linked]])


def scaled(connectivity: np.ndarray, scale: str) -> np.ndarray:
    """Each link as a share of its term's strongest, or of its part's."""
    strongest = connectivity.max(axis=SCALES[scale], keepdims=True)
    return connectivity / np.where(strongest > 0, strongest, 1)


def top_terms(connectivity: np.ndarray, count: int = TOP_TERMS) -> list[np.ndarray]:
    """Each part's most strongly linked columns, best first. A part with few links has fewer."""
    return [np.argsort(-links, kind="stable")[: min(count, np.count_nonzero(links))] for links in connectivity]


def summed_connections(connectivity: np.ndarray, count: int | None = None) -> np.ndarray:
    """For each part, the sum of its `count` strongest links, or of all (head to beak, Figure 6)."""
    return -np.sort(-connectivity, axis=1)[:, :count].sum(axis=1)


def term_overlap(connectivity: np.ndarray, count: int = TOP_TERMS) -> np.ndarray:
    """(parts, parts): the percentage of the row's top terms that are also the column's (head to beak, Figure 8)."""
    tops = [set(columns) for columns in top_terms(connectivity, count)]
    return np.array([[100 * len(own & other) / len(own) if own else np.nan for other in tops] for own in tops])
