"""A text model's links between terms and parts, and which of an article's terms it kept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from zslengine.analysis.terms.connectivity import top_terms, without_negligible
from zslengine.birds.phrases.lexicon import VISUAL_WORDS
from zslengine.data.term_weights import TermWeights
from zslengine.methods.model import LinksTerms
from zslengine.methods.registry import model_of
from zslengine.store.run import RunFolder


@dataclass(frozen=True)
class ArticleTerm:
    term: str
    weight: float  # its TF-IDF in the article
    part: str | None  # that of its strongest link; None if the model left it no link
    strength: float  # of that link, times the weight

    @property
    def is_visual(self) -> bool:
        return self.term in VISUAL_WORDS


@dataclass(frozen=True)
class TermLinks:
    parts: list[str]
    text: TermWeights
    strengths: np.ndarray  # (parts, terms); 0 where the model suppressed the link

    @classmethod
    def of(cls, run: RunFolder) -> "TermLinks":
        model = model_of(run, LinksTerms)
        return cls(list(run.metrics["zsl_by_part"]), model.terms, without_negligible(model.connectivity()))

    def top_table(self, count: int) -> pd.DataFrame:
        """A column a part, with its most strongly linked terms."""
        tops = zip(self.parts, top_terms(self.strengths, count), strict=True)
        return pd.DataFrame({part: pd.Series([self.text.terms[at] for at in top], dtype=str) for part, top in tops})

    def article_terms(self, label: int) -> list[ArticleTerm]:
        """The kept terms, strongest first, and then the suppressed ones, weightiest first."""
        terms = []
        for column in np.flatnonzero(self.text.weights[label]):
            weight, links = float(self.text.weights[label, column]), self.strengths[:, column]
            part = self.parts[int(links.argmax())] if links.any() else None
            terms.append(ArticleTerm(self.text.terms[column], weight, part, weight * float(links.max())))
        return sorted(terms, key=lambda term: (-term.strength, -term.weight))
