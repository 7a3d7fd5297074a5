import numpy as np

from zslengine.analysis.connectivity import matching_terms, strongest_terms


def test_every_part_gets_a_turn_and_dropped_terms_come_last():
    connectivity = np.array([[0, 7, 0, 9, 8.0], [0, 0, 1, 0, 0]])
    assert strongest_terms(connectivity, np.ones(5, bool), 3).tolist() == [3, 4, 2]
    assert strongest_terms(connectivity, np.arange(5) < 3, 9).tolist() == [1, 2, 0]


def test_a_search_is_words_and_no_pattern():
    terms = ["billed", "tail", "wing"]
    assert matching_terms(terms, "Bill, tail(").tolist() == [True, True, False]
    assert not matching_terms(terms, ".*").any()
