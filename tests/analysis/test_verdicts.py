import numpy as np
import pytest

from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, TRAITS
from zslengine.birds.phrases.parser import visual_phrases
from zslengine.birds.phrases.verdicts import verdicts


def photo(shown: str, chance: float = 0.9) -> np.ndarray:
    """`shown` lists marks as "value feature". The traits that it leaves out are hidden."""
    probabilities = np.zeros(len(MARKS))
    marks = [mark for mark in MARKS if f"{mark.value} {mark.feature}" in shown.split(", ")]
    assert len(marks) == len(shown.split(", "))
    for trait in TRAITS:
        probabilities[trait.columns] = 0.02 * any(mark in trait.marks for mark in marks)
    probabilities[[COLUMN_OF[mark] for mark in marks]] = chance
    return probabilities


@pytest.mark.parametrize(
    ("text", "shown", "expected"),
    [
        ("red breast", "red breast", {"breast": "supports"}),
        ("red breast", "yellow breast", {"breast": "contradicts"}),
        ("red breast", "red wing", {"breast": "hidden"}),
        ("red breast", "orange breast", {"breast": "unclear"}),
        ("chestnut back", "brown back", {"back": "unclear"}),
        ("olive back", "green back", {"back": "unclear"}),
        ("yellow underparts", "yellow breast, black belly", {"belly": "contradicts", "breast": "supports"}),
        ("black-and-white wings", "black wing", {"wing": "supports"}),
        ("white wing bars", "black wing, solid wing", {"wing": "unclear"}),
        ("white wing bars", "black wing, striped wing", {"wing": "supports"}),
        ("a red patch on the wing", "black wing", {"wing": "unclear"}),
        ("black cap", "red crown, capped head", {"head": "contradicts"}),
        ("black head", "black crown, yellow throat", {"head": "unclear"}),
        ("a mask", "crested head", {"head": "unclear"}),
        ("a mask", "plain head", {"head": "contradicts"}),
        ("lacks a crest", "crested head", {"head": "contradicts"}),
        ("lacks a crest", "plain head", {"head": "supports"}),
        ("conical bill", "hooked bill", {"head": "contradicts"}),
        ("hooked bill", "hooked seabird bill", {"head": "unclear"}),
    ],
)
def test_a_photo_bears_out_a_phrase_or_not(text, shown, expected):
    (phrase,) = visual_phrases(text)
    assert verdicts(phrase, photo(shown)) == expected


@pytest.mark.parametrize(
    ("text", "shown", "second"),
    [
        ("black bib", "white throat", "black throat"),
        ("black chin", "white throat", "black throat"),
        ("black cap", "grey crown", "capped head"),
        ("black head", "grey nape", "black crown"),
        ("streaked breast", "solid breast", "striped breast"),
    ],
)
def test_no_tick_stands_beside_a_mark_that_says_otherwise(text, shown, second):
    (phrase,) = visual_phrases(text)
    assert "supports" in verdicts(phrase, photo(second, 0.7)).values()
    assert "supports" not in verdicts(phrase, np.maximum(photo(shown), photo(second, 0.7))).values()


def test_a_doubtful_mark_contradicts_nothing():
    (phrase,) = visual_phrases("red breast")
    assert verdicts(phrase, photo("blue breast", chance=0.3)) == {"breast": "unclear"}
