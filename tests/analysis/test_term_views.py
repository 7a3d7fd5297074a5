import numpy as np

from zslengine.analysis.terms.connectivity import clustered, listed_terms, scaled
from zslengine.analysis.terms.links import TermLinks
from zslengine.data.term_weights import TermWeights

LINKS = np.array([[8.0, 0, 0, 1, 0], [1, 0, 2, 0, 4]])


def test_clusters_go_by_proportion_and_not_by_strength():
    order = clustered(LINKS, np.arange(5)).tolist()
    assert {frozenset(order[:2]), frozenset(order[2:4])} == {frozenset({0, 3}), frozenset({2, 4})}
    assert order[4] == 1
    assert clustered(LINKS, np.array([1, 2])).tolist() == [2, 1]


def test_scales():
    assert scaled(LINKS, "Per term").tolist() == [[1, 0, 0, 1, 0], [0.125, 0, 1, 0, 1]]
    assert scaled(LINKS, "Per part").tolist() == [[1, 0, 0, 0.125, 0], [0.25, 0, 0.5, 0, 1]]


def test_visual_terms_leave_out_names_and_places():
    terms = ["albatross", "brazil", "streaked", "conical", "crown", "chestnut"]
    assert listed_terms(terms, "Visual terms").tolist() == [False, False, True, True, True, True]


def test_an_articles_terms_are_kept_or_suppressed():
    text = TermWeights(["jay"], ["a", "b", "c", "d", "e"], np.array([[0.125, 0.75, 1, 0, 0]]))
    found = TermLinks(["head", "wing"], text, LINKS).article_terms(0)
    assert [(each.term, each.part, each.strength) for each in found] == [
        ("c", "wing", 2),
        ("a", "head", 1),
        ("b", None, 0),
    ]
