"""The text encoder of head to beak, section 3.1."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.term_weights import TermWeights

ARTICLES_PER_MENTION = 50
# Thai and Lao, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = r"\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff"
# Their vowel signs are not letters to \w.
_INDIAN = r"\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(rf"(?:[^\W\d_{_UNSPACED}]|[{_INDIAN}]){{3,}}")
_PLAIN_WORD = re.compile(r"[A-Za-z]{3,}")
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")


def terms_in(text: str) -> list[str]:
    """A script with no spaces between its words gives every pair of neighbouring characters."""
    if text.isascii():
        return _PLAIN_WORD.findall(text)
    pairs = [run[at : at + 2] for run in UNSPACED_RUN.findall(text) for at in range(max(len(run) - 1, 1))]
    return _WORD.findall(text) + pairs


TOKENS = {"stop_words": "english", "strip_accents": "unicode", "tokenizer": terms_in, "token_pattern": None}


def term_counter(**options: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer  # scikit-learn takes a second to import

    return CountVectorizer(**TOKENS, **options)


def term_weights(classes: Sequence[str], articles: Sequence[str]) -> TermWeights:
    """Unit-length TF-IDF over words of three letters or more, without stop words.

    Rare terms are dropped: a sparse model would spend its links on them, and they seldom reach an unseen class.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    fewest = max(2, len(articles) // ARTICLES_PER_MENTION)
    vectoriser = TfidfVectorizer(**TOKENS, min_df=fewest, sublinear_tf=True)
    try:
        weights = vectoriser.fit_transform(articles).toarray().astype(np.float32)
    except ValueError as error:
        raise UserError(f"No word occurs in {fewest} of the articles. Give longer descriptions.") from error
    if isolated := [name for name, row in zip(classes, weights, strict=True) if not row.any()]:
        raise UserError(f"The article for {some(isolated)} shares no word with the others. Give a longer one.")
    return TermWeights(list(classes), vectoriser.get_feature_names_out().tolist(), weights)
