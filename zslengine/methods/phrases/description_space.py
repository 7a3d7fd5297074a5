"""Articles and typed descriptions as vectors: weighted terms, followed by the marks that they claim."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.birds.phrases.class_texts import ClassTexts
from zslengine.birds.phrases.parser import claims, visual_phrases
from zslengine.core.errors import UserError
from zslengine.data.term_weights import TermWeights
from zslengine.encoders.tfidf import TOKENS

# Between counting every mention, which lets a name swamp its article, and counting only the first.
COUNT_POWER = 0.8


def class_texts(classes: Sequence[str], articles: Sequence[str]) -> ClassTexts:
    vectoriser = CountVectorizer(**TOKENS, min_df=2)
    try:
        counts = vectoriser.fit_transform(articles).toarray().astype(np.float32)
    except ValueError as error:
        raise UserError("No word occurs in two of the articles. Give longer descriptions.") from error
    phrases = [visual_phrases(article) for article in articles]
    terms = TermWeights(list(classes), vectoriser.get_feature_names_out().tolist(), counts)
    return ClassTexts(terms, phrases, np.array([claims(own) for own in phrases]))


def similarity(first: np.ndarray, second: np.ndarray, phrase_weight: float) -> np.ndarray:
    """The kernel between two sets of a DescriptionSpace's vectors."""
    weights = np.r_[np.ones(first.shape[1] - len(MARKS)), np.full(len(MARKS), phrase_weight)]
    return first * weights @ second.T


class DescriptionSpace:
    def __init__(self, texts: ClassTexts) -> None:
        counts = texts.counts.weights
        self._terms = texts.counts.terms
        self._rarity = 1 + np.log((1 + len(counts)) / (1 + np.count_nonzero(counts, axis=0)))
        self._usual = [block.mean(axis=0) for block in self._blocks(counts, texts.claims)]
        self.classes = self._vectors(counts, texts.claims)

    def vector(self, text: str) -> np.ndarray:
        counts = CountVectorizer(**TOKENS, vocabulary=self._terms).transform([text]).toarray()
        return self._vectors(counts, claims(visual_phrases(text))[None])[0]

    def _blocks(self, counts: np.ndarray, claimed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return normalize(counts**COUNT_POWER * self._rarity), normalize(claimed)

    def _vectors(self, counts: np.ndarray, claimed: np.ndarray) -> np.ndarray:
        """Each block is what sets the text apart from the usual article. A text that says nothing gets zeros."""
        blocks = zip(self._blocks(counts, claimed), self._usual, strict=True)
        apart = [normalize(block - usual) * block.any(axis=1, keepdims=True) for block, usual in blocks]
        return np.hstack(apart).astype(np.float32)
