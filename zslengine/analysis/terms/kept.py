"""Which of an article's terms a text model kept, and which it suppressed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zslengine.birds.phrases.lexicon import VISUAL_WORDS
from zslengine.data.term_weights import TermWeights


@dataclass(frozen=True)
class ArticleTerm:
    term: str
    weight: float  # its TF-IDF in the article
    part: str | None  # that of its strongest link; None if the model left it no link
    strength: float  # of that link, times the weight

    @property
    def is_visual(self) -> bool:
        return self.term in VISUAL_WORDS


def article_terms(parts: Sequence[str], text: TermWeights, connectivity: np.ndarray, label: int) -> list[ArticleTerm]:
    """The kept terms, strongest first, and then the suppressed ones, weightiest first."""
    terms = []
    for column in np.flatnonzero(text.weights[label]):
        weight, links = float(text.weights[label, column]), connectivity[:, column]
        part = parts[int(links.argmax())] if links.any() else None
        terms.append(ArticleTerm(text.terms[column], weight, part, weight * float(links.max())))
    return sorted(terms, key=lambda term: (-term.strength, -term.weight))
