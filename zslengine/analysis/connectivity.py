"""Read a text model's part-by-term table: the terms worth showing, and how the parts compare."""

import re
from collections.abc import Sequence

import numpy as np

# The solver shrinks a dropped link towards zero without reaching it.
NEGLIGIBLE_SHARE = 1e-3
TOP_TERMS = 30
# The strongest terms are mostly names of birds, so these pick out the visual ones.
WORD_LISTS = {
    "Body words": "back backed beak bellied belly bill billed breast breasted cap capped cheek cheeks chest chin crest "
    "crested crown crowned eye eyed eyes face feet flanks footed forehead head headed hood hooded leg legged legs mask "
    "nape neck necked rump tail tailed throat throated toed toes underparts upperparts wing winged wings",
    "Colours": "black blue brown buff chestnut cinnamon golden gray green grey olive orange pink purple red rose "
    "rufous rusty scarlet white yellow",
}


def without_negligible(connectivity: np.ndarray) -> np.ndarray:
    return np.where(connectivity >= NEGLIGIBLE_SHARE * connectivity.max(), connectivity, 0)


def for_article(connectivity: np.ndarray, article: np.ndarray) -> np.ndarray:
    """Each link as it counts for one class, whose term weights `article` holds."""
    return connectivity * article


def matching_terms(terms: Sequence[str], search: str) -> np.ndarray:
    """Flags for the terms that contain any word of the search."""
    words = re.findall(r"\w+", search.casefold())
    return np.array([any(word in term.casefold() for word in words) for term in terms])


def listed_terms(terms: Sequence[str], word_list: str) -> np.ndarray:
    return np.isin(terms, WORD_LISTS[word_list].split())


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
