import numpy as np

from zslengine.analysis.terms.connectivity import (
    matching_terms,
    strongest_terms,
    summed_connections,
    term_overlap,
    top_terms,
)


def test_every_part_gets_a_turn_and_dropped_terms_come_last():
    connectivity = np.array([[0, 7, 0, 9, 8.0], [0, 0, 1, 0, 0]])
    assert strongest_terms(connectivity, np.ones(5, bool), 3).tolist() == [3, 4, 2]
    assert strongest_terms(connectivity, np.arange(5) < 3, 9).tolist() == [1, 2, 0]


def test_a_search_is_words_and_no_pattern():
    terms = ["billed", "tail", "wing"]
    assert matching_terms(terms, "Bill, tail(").tolist() == [True, True, False]
    assert not matching_terms(terms, ".*").any()


def test_parts_are_compared_on_the_terms_that_they_kept():
    connectivity = np.array([[1, 4, 3, 0.0], [0, 0, 2, 0], [0, 0, 0, 0]])
    assert [top.tolist() for top in top_terms(connectivity, 2)] == [[1, 2], [2], []]
    assert summed_connections(connectivity, 2).tolist() == [7, 2, 0]
    assert summed_connections(connectivity).tolist() == [8, 2, 0]
    np.testing.assert_array_equal(term_overlap(connectivity, 2), [[100, 50, 0], [100, 100, 0], [np.nan] * 3])
