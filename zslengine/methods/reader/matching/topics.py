"""What an article is about, as learnt from the articles of many species, none of which needs a photo."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zslengine.methods.common.whitening import class_means, unit

TOPICS, KIN_TOPICS = 400, 128
# A term is kept if one article in this many has it.
ARTICLES_A_USE = 500
FEWEST_IN_GROUP = 3
SHRINKAGE = 0.3
_TERM = re.compile(r"[^\W\d_]{3,}")


def terms_in(text: str) -> list[str]:
    return _TERM.findall(text.lower())


@dataclass(frozen=True)
class Topics:
    terms: list[str]
    groups: list[str]  # the last words of species' names, such as "woodpecker"
    axes: np.ndarray  # (terms, topics) in 8 bits, which keeps a run small
    scales: np.ndarray  # (terms,) of those rows, times the term's rarity
    kin: np.ndarray  # (topics, fewer) the mixtures of topics that tell one group from another

    @cached_property
    def rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    def vector(self, text: str) -> np.ndarray:
        """Its topics and then those of kinship, each at unit length."""
        counts = Counter(self.rows[term] for term in terms_in(text) if term in self.rows)
        weights = (1 + np.log(np.array([*counts.values()], np.float32))) * self.scales[[*counts]]
        topics = weights @ self.axes[[*counts]]
        return np.r_[unit(topics), unit(topics @ self.kin)].astype(np.float32)


def learn_topics(articles: Mapping[str, str], seed: int) -> Topics:
    """Latent semantic analysis of the articles, by title, and then a discriminant between the groups of species."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # only training needs these slow imports
    from sklearn.utils.extmath import randomized_svd

    fewest = max(1, len(articles) // ARTICLES_A_USE)
    counter = TfidfVectorizer(
        token_pattern=_TERM.pattern, stop_words="english", min_df=fewest, sublinear_tf=True, dtype=np.float32
    )
    table = counter.fit_transform(articles.values())
    rarity = counter.idf_ - 1 + 1e-3  # so that a term of every article counts for nothing
    table = table.multiply(rarity / counter.idf_).tocsr()
    table = table.multiply(1 / np.sqrt(table.power(2).sum(axis=1)).clip(min=1e-9)).tocsr()
    axes = randomized_svd(table, min(TOPICS, *table.shape), n_iter=3, random_state=seed)[2].T

    names = [(terms_in(title.partition(" (")[0]) or [""])[-1] for title in articles]
    groups, labels, sizes = np.unique(names, return_inverse=True, return_counts=True)
    topics, large = unit(table @ axes), sizes >= FEWEST_IN_GROUP
    kin = np.eye(axes.shape[1], dtype=np.float32)
    if large.sum() > KIN_TOPICS:
        means = class_means(topics, labels, len(groups))
        variances, directions = np.linalg.eigh(np.cov((topics - means[labels])[large[labels]].T))
        whitening = directions / np.sqrt(variances + SHRINKAGE * variances.mean())
        kin = whitening @ np.linalg.eigh(np.cov((means[large] @ whitening).T)).eigenvectors[:, -KIN_TOPICS:]
    steps = np.abs(axes).max(axis=1).clip(min=1e-9) / 127
    coarse = np.round(axes / steps[:, None]).astype(np.int8)
    scales = steps * rarity
    terms = counter.get_feature_names_out().tolist()
    return Topics(terms, groups[large].tolist(), coarse, (scales / scales.max()).astype(np.float32), kin)
