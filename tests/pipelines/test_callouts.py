import numpy as np
import pytest

from zslengine.birds.marks.vocabulary import COLUMN_OF, FEATURES, MARKS, Mark
from zslengine.birds.phrases.parser import visual_phrases
from zslengine.pipelines.grounding.callouts import callouts

MALE = {"crown": "red", "throat": "white", "back": "red", "breast": "red", "wing": "black", "tail": "black"}
FEMALE = dict.fromkeys(MALE, "yellow")


def tied(text, colours, in_view=FEATURES):
    marks = np.zeros(len(MARKS))
    marks[[COLUMN_OF[Mark(place, "colour", colour)] for place, colour in colours.items()]] = 0.9
    found = callouts(visual_phrases(text), marks, in_view)
    return {place: [(own.phrase.text, own.verdict) for own in said] for place, said in found.items()}


def test_a_phrase_is_judged_at_the_place_that_it_is_tied_to():
    assert tied("A red crown. A blue throat. Black wings and tail.", MALE) == {
        "crown": [("red crown", "supports")],
        "throat": [("blue throat", "contradicts")],
        "wing": [("Black wings and tail", "supports")],
        "tail": [("Black wings and tail", "supports")],
    }


def test_nothing_is_tied_to_a_place_out_of_view():
    assert list(tied("A red crown, a black tail and pink legs.", MALE, ["crown", "leg"])) == ["crown"]


def test_a_phrase_on_the_whole_bird_is_not_judged_by_its_exception():
    colours = dict.fromkeys(MALE, "red") | {"breast": "blue"}
    assert [own for said in tied("A red bird.", colours).values() for _, own in said] == ["supports"]


@pytest.mark.parametrize(("colours", "shown"), [(MALE, "red breast"), (FEMALE, "yellow breast")])
def test_only_the_plumage_that_fits_best_is_tied(colours, shown):
    text = "The male has a red breast. The female has a yellow breast."
    assert tied(text, colours) == {"breast": [(shown, "supports")]}


def test_a_text_that_disagrees_with_itself_is_shown_once():
    found = tied("An olive bird. A red bird. It has black wings. Its cousin lacks black wings.", MALE)
    assert [own for said in found.values() for _, own in said] == ["supports", "supports"]
