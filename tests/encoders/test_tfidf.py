import numpy as np
import pytest

from zslengine.core.errors import UserError
from zslengine.encoders.tfidf import term_weights


def test_terms_are_shared_words_without_case_stop_words_or_numbers():
    text = term_weights("abc", ["The RED-winged bird, 120 g", "the red bird: 120 g, winged", "A lone bird"])
    assert text.terms == ["bird", "red", "winged"]
    assert np.linalg.norm(text.weights, axis=1) == pytest.approx(1)
    assert text.weights[0, 1] > text.weights[0, 0]
    assert text.for_classes(["c"]).terms == ["bird"]


def test_an_article_with_nothing_in_common_is_named():
    with pytest.raises(UserError, match="article for c shares no word"):
        term_weights("abc", ["red bird", "red bird", "lorem ipsum"])


@pytest.mark.parametrize(
    ("articles", "terms"),
    [
        (["它有条纹。", "条纹和红喙", "红喙 bird", "a bird"], ["bird", "条纹", "红喙"]),
        (["काली चोंच", "काली पूंछ", "नीली पूंछ"], ["काली", "पूंछ"]),
        (["Großer Schnäbel", "schnabel"], ["schnabel"]),
    ],
)
def test_words_are_found_in_other_scripts(articles, terms):
    assert term_weights(articles, articles).terms == terms
