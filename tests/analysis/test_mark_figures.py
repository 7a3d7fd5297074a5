import numpy as np
import pytest

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.marks.vocabulary import COLOURS, COLUMN_OF, MARKS, Mark
from zslengine.methods.marks.figures import calibration_error, colour_figures, mark_figures, recolouring_figures


def row(**features):
    values = np.zeros((1, len(MARKS)))
    for feature, colours in features.items():
        for colour, value in colours.items():
            values[0, COLUMN_OF[Mark(feature, "colour", colour)]] = value
    return values


def test_a_colour_agrees_from_half_the_leading_support_and_contrast_needs_both_parts():
    support = row(crown={"red": 80, "black": 40}, wing={"black": 60, "grey": 29}, belly={"white": 90}, tail={"blue": 9})
    probabilities = row(crown={"black": 0.6}, wing={"grey": 0.9}, belly={"white": 0.2})
    # The crown and wing share black, which leaves two pairs. The tail is out of sight.
    assert colour_figures(probabilities, support) == pytest.approx({"colour_agreement": 200 / 3, "colour_contrast": 50})


def test_pink_is_wrong_and_does_not_lead():
    support = row(leg={"pink": 90, "buff": 20})
    assert colour_figures(row(leg={"pink": 1}), support) == {"colour_agreement": 0, "colour_contrast": None}
    assert colour_figures(row(leg={"buff": 1}), support)["colour_agreement"] == 100


def test_the_commonest_mark_comes_from_training():
    figures = mark_figures(row(wing={"red": 0.75}), row(wing={"red": 50}), row(wing={"black": 50}))
    assert figures["by_trait"]["wing colour"] == {"agreement": 100, "commonest": 0, "calibration_error": 25}
    assert figures["by_kind"]["shape"]["agreement"] is None


def test_errors_in_different_bins_do_not_cancel():
    assert calibration_error(np.array([0.25, 0.75]), np.array([True, False])) == 75
    assert calibration_error(np.full(4, 0.75), np.array([True, True, True, False])) == 0


def test_a_mark_that_disappears_has_neither_changed_nor_stayed():
    before = np.repeat(row(wing={"red": 1}, tail={"red": 1}), 3, axis=0)
    after = np.vstack([row(wing={"blue": 1}, tail={"red": 1}), row(wing={"grey": 1}), row(tail={"red": 1})])
    figures = recolouring_figures(before, after, np.full(3, ALL_PARTS.index("wing")), np.full(3, COLOURS.index("blue")))
    rates = [figures[name] for name in ("recoloured_changed", "recoloured_followed", "others_stayed")]
    assert rates == pytest.approx([200 / 3, 100 / 3, 200 / 3])
