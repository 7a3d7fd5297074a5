"""Learn which sentences are about looks. Articles label them themselves, with headings such as "Description"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from zslengine.birds.marks.vocabulary import COLOURS
from zslengine.birds.phrases.words import split_sentences

FEWEST_SENTENCES = 5
# A word that moves the odds less than this is left out of the run.
LEAST_WEIGHT = 0.3
_HEADING = re.compile(r"(?:\n\n|==+ ?)([A-Z][\w ,-]{2,40}?)(?: ?==+|\n)")
_OF_LOOKS = re.compile("descri|appearance|plumage|identif|morpholog|colou?r", re.IGNORECASE)
# These tell subspecies apart by their looks, so they are no examples either way.
_MIXED = re.compile("taxonom|systemat|subspecies|etymolog|similar", re.IGNORECASE)
_COLOUR = re.compile("|".join([*COLOURS, "gray"]))

Tokens = list[str]


class LabelledSentences(NamedTuple):
    of_looks: list[str]
    others: list[str]


def tokens_of(text: str) -> Iterator[Tokens]:
    return ([word.text for word in words] for words in split_sentences(text))


def coloured_sentences(articles: Iterable[str]) -> LabelledSentences:
    """Only those that name a colour, since the task is to tell plumage from eggs, berries and other birds' names."""
    found = LabelledSentences([], [])
    for article in articles:
        pieces = _HEADING.split(article)
        for heading, body in zip(pieces[1::2], pieces[2::2], strict=True):
            if not _MIXED.search(heading):
                coloured = (sentence for sentence in body.split(". ") if _COLOUR.search(sentence))
                found[not _OF_LOOKS.search(heading)].extend(coloured)
    return found


def learn_looks(of_looks: Sequence[Tokens], others: Sequence[Tokens]) -> dict[str, float]:
    """The weights of `Vocabulary.looks`. None, if there are too few sentences of either kind."""
    if min(len(of_looks), len(others)) < FEWEST_SENTENCES:
        return {}
    counter = CountVectorizer(analyzer=list, binary=True)
    table = normalize(counter.fit_transform([*of_looks, *others]).astype(np.float32))
    labels = np.arange(table.shape[0]) < len(of_looks)
    line = LogisticRegression(C=3, class_weight="balanced", solver="liblinear").fit(table, labels)
    weights = zip(counter.get_feature_names_out(), line.coef_[0].round(2).tolist(), strict=True)
    return {"": round(line.intercept_.item(), 2)} | {word: own for word, own in weights if abs(own) >= LEAST_WEIGHT}
