"""The text encoder of head to beak, section 3.1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.data.term_weights import TermWeights

ARTICLES_PER_MENTION = 50
TOKENS = {"stop_words": "english", "strip_accents": "unicode", "token_pattern": r"[^\W\d_]{3,}"}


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
