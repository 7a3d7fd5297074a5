"""The built-in reader, on seen species alone."""

import numpy as np
import pytest

from zslengine.analysis.terms.crops import TermResponses
from zslengine.analysis.terms.learnt import body_words, learnt_body_words, phrase_links
from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, TRAITS, Mark
from zslengine.birds.phrases.maps import PhraseLinks
from zslengine.birds.phrases.parser import MAX_CHARACTERS
from zslengine.core.errors import UserError
from zslengine.methods.reader.model import ReaderModel
from zslengine.store.catalogue import built_in


@pytest.fixture(scope="module")
def reader():
    return ReaderModel(built_in("reader"))


def best_seen(reader, text):
    return [own["name"] for own in reader.rank(reader.describe(text), 200)["species"] if own["seen"]][:3]


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("It was bright yellow with black wings", "American Goldfinch"),
        ("Red all over", "Summer Tanager"),
        ("Blue feathers", "Indigo Bunting"),
        ("a woodpecker", "Pileated Woodpecker|Downy Woodpecker|Red bellied Woodpecker"),
    ],
)
def test_an_everyday_sentence_finds_its_bird(reader, text, species):
    assert set(species.split("|")) & set(best_seen(reader, text))


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("its belly was yellow", {"belly"}),
        ("the sides of the neck are white", {"nape", "throat"}),
        ("white on the sides of the neck", {"nape", "throat"}),
        ("a black tarsus", {"leg"}),  # which no list has
    ],
)
def test_a_phrase_is_tied_to_its_place(reader, text, features):
    (phrase,) = reader.describe(text).phrases
    assert set(phrase.features) == features


def test_two_wordings_find_the_same_photos(reader):
    assert np.corrcoef(reader.responses("its belly was yellow"), reader.responses("yellow belly"))[0, 1] > 0.8


def test_denial_sex_and_age_count(reader):
    def fit(text):
        return np.corrcoef(reader.responses(f"A grey bird. {text}"), reader.responses("a red crown"))[0, 1]

    assert fit("It has a red crown.") > fit("Females have a red crown.") > fit("Juveniles have a red crown.")
    assert fit("Juveniles have a red crown.") > fit("") > fit("It lacks a red crown.")


def test_unused_words_are_named_and_change_nothing(reader):
    plain, wordy = reader.describe("A red cap."), reader.describe("A red cap. Zorblax migrated Tuesday.")
    assert (plain.unused, wordy.unused) == ((), ("Zorblax", "migrated", "Tuesday"))
    assert wordy.claims == pytest.approx(plain.claims, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing visual"),
        ("It migrates to Brazil.", "nothing visual"),
        ("The eggs are white with brown spots.", "nothing visual"),
        ("red bill " * MAX_CHARACTERS, "limit"),
    ],
    ids=["empty", "not visual", "eggs", "too long"],
)
def test_a_useless_description_is_refused(reader, text, cause):
    with pytest.raises(UserError, match=cause):
        reader.describe(text)


@pytest.mark.parametrize(("text", "cause"), [("", "No word"), ("the xyzzy", "No word"), ("red " * 99, "limit")])
def test_a_useless_phrase_is_refused(reader, text, cause):
    with pytest.raises(UserError, match=cause):
        reader.check_phrase(text)


def test_the_cardinals_article_is_about_the_cardinal(reader):
    assert Mark("head", "pattern", "masked") in {mark for own in reader.phrases()["017.Cardinal"] for mark in own.marks}


def test_links_come_from_captions(reader):
    links = reader.links(["yellow belly", "long beak", "black tarsus", "white xyzzy"])
    assert [links.parts[at] for at in links.strengths.argmax(axis=0)] == ["belly", "head", "leg"]
    assert {"wing", "tail", "bill"} <= set(learnt_body_words(reader).right)
    assert phrase_links(reader).strengths.sum(axis=0) == pytest.approx(1)
    assert set(phrase_links(reader, "017.Cardinal").phrases) - set(phrase_links(reader).phrases)


def test_a_body_word_with_no_link_or_the_wrong_one_is_wrong():
    links = PhraseLinks(["beak", "tail", "crown", "red"], ["head", "tail"], np.array([[1, 1, 0, 1], [0, 0, 0, 0]]))
    assert body_words(links) == (["beak"], ["tail", "crown"])
    assert body_words(links).share == pytest.approx(100 / 3)


def test_crops_follow_the_species_and_show_the_phrase(reader):
    responses, cardinal = TermResponses(reader.run, None), reader.split.classes.index("017.Cardinal")
    assert [crop.species for crop in responses.strongest("red breast", "breast", 4, cardinal)] == ["Cardinal"] * 4
    assert responses.strongest("blue breast", "breast", 4, cardinal) == []


def test_a_doubtful_shape_is_not_shown_and_a_hidden_part_stays_hidden(reader):
    hooked, marks = COLUMN_OF[Mark("bill", "shape", "hooked seabird")], np.zeros((2, len(MARKS)), np.float32)
    marks[:, hooked] = 0.9, 0.99
    own = reader.own_marks(marks)
    assert (own[:, hooked] >= 0.5).tolist() == [False, True]
    assert not own[:, TRAITS[0].columns].any()


def test_marks_that_most_birds_have_are_known(reader):
    common = {mark.phrase for mark, flag in zip(MARKS, reader.common_marks(), strict=True) if flag}
    assert {"black eye", "notched tail"} <= common
    assert not {"red crown", "forked tail", "striped breast", "white belly"} & common
