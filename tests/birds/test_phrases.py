import time

import pytest

from zslengine.birds.marks.vocabulary import COLUMN_OF, Mark
from zslengine.birds.phrases import lexicon
from zslengine.birds.phrases.parser import LONGEST_TEXT, claims, visual_phrases


def claimed(text: str) -> str:
    return ", ".join(sorted({f"{m.value} {m.feature}" for p in visual_phrases(text) if not p.negated for m in p.marks}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A small bird with a yellow breast, black cap and a thin bill",
            "all-purpose bill, black crown, capped head, yellow breast",
        ),
        ("breast: red", "red breast"),
        ("its belly was yellow", "yellow belly"),
        ("the sides of the neck are white", "white nape, white throat"),
        ("a blue-grey back", "blue back, grey back"),
        ("a huge bill, which is pink", "pink bill"),
        ("red-breasted", "red breast"),
        ("Red\u2011breasted", "red breast"),
        ("its wings and tail are blue", "blue tail, blue wing"),
        ("The wings and the tail are blue", "blue tail, blue wing"),
        ("olive above, yellowish below", "olive back, olive nape, olive wing, yellow belly, yellow breast"),
        ("yellow underparts", "yellow belly, yellow breast"),
        ("black-and-white wings", "black wing, white wing"),
        ("a chestnut back", "rufous back"),
        ("a conical BEAK and a GRAY chest", "cone bill, grey breast"),
        ("the bill is long and curved", "curved bill"),
        ("a long, deeply forked tail", "forked tail"),
        ("white breast with black streaks", "striped breast, white breast"),
        ("a white belly heavily streaked with black", "striped belly, white belly"),
        ("a dark-streaked greyish-brown back", "brown back, striped back"),
        ("a white-tipped green tail", "green tail"),
        ("the bird\u2019s \u201cred\u201d throat", "red throat"),
        ("yellow\nbreast", "yellow breast"),
        ("wings blue\ntail red", "blue wing, red tail"),
        ("breast: red\r\nwings: blue", "blue wing, red breast"),
        ("the tail is black , and the throat white .", "black tail, white throat"),
        ("the tail is black, white belly", "black tail, white belly"),
        ("light wing bars and the belly is grey", "grey belly, striped wing"),
        ("a white line over the eye", "eyebrow head"),
        ("a white throat, rump and tail", "white tail, white throat"),
        ("It has a red breast and lays blue eggs", "red breast"),
        ("Unlike the Black-throated Sparrow, it has a white throat", "white throat"),
        ("It is similar to the house finch, which has a brown back; its back is red", "red back"),
    ],
)
def test_words_claim_marks(text, expected):
    assert claimed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It migrates to Brazil in October",
        "The eggs are white with brown spots.",
        "It lays four eggs. They are pale blue.",
        "It eats red berries in black spruce by the Red River, then flies back.",
        "The brown-headed cowbird, white-footed mice and the red-tailed hawk's young take them.",
        "It was named in 1850. J. Brown.",
        "The facial skin and cere are deep yellow.",
    ],
)
def test_text_about_other_things_has_no_phrase(text):
    assert visual_phrases(text) == []


@pytest.mark.parametrize(
    "text",
    ["an all-black bird", "It is mostly black.", "black", "a small black finch", "Black all over", "Black feathers"],
)
def test_the_whole_bird_is_its_feathered_parts(text):
    (phrase,) = visual_phrases(text)
    assert phrase.parts == ("head", "back", "belly", "breast", "wing", "tail")
    assert {mark.value for mark in phrase.marks} == {"black"}


def test_a_named_part_is_left_out_of_the_whole_bird():
    claims = claimed("It was bright yellow with black wings").split(", ")
    assert {"black wing", "yellow belly", "yellow back"} <= set(claims)
    assert "yellow wing" not in claims


def test_phrases_point_at_their_words():
    text = "\u0130t sings.\nThe male is bright red with a black  mask."
    phrases = visual_phrases(text)
    assert [text[phrase.start : phrase.end] for phrase in phrases] == ["bright red", "black  mask"]
    assert phrases[1].text == "black mask"


def test_a_phrase_stays_short():
    (phrase,) = visual_phrases(
        "The crown, the nape, the throat, the breast and the wings are mostly rather dark glossy blue and green."
    )
    assert len(phrase.text) <= LONGEST_TEXT < phrase.end - phrase.start


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("It lacks a crest", [True]),
        ("no wing bars and a red belly", [True, False]),
        ("no black cap or white throat", [True, True]),
        ("the breast is not streaked", [True]),
        ("It doesn\u2019t have a mask", [True]),
    ],
)
def test_denials(text, negated):
    assert [phrase.negated for phrase in visual_phrases(text)] == negated


@pytest.mark.parametrize(
    ("text", "plumages"),
    [
        ("Males have a red cap; females have a brown cap. The tail is black.", ["male", "female", ""]),
        ("Males and females have a red cap", [""]),
        ("Immature males have a green crown", ["young"]),
        ("Females and juvenile males have a green crown", ["female"]),
        ("The female is duller than the male, with a grey throat. It has pink legs.", ["female", "female"]),
        ("The bill is yellow in winter", ["non-breeding"]),
        ("The male in summer has a black cap", ["male"]),
    ],
)
def test_plumages(text, plumages):
    assert [phrase.plumage for phrase in visual_phrases(text)] == plumages


def test_adult_specific_and_early_claims_count_most():
    def strength(text: str) -> float:
        return claims(visual_phrases(text))[COLUMN_OF[Mark("breast", "colour", "red")]]

    assert strength("a red breast") > strength("red underparts") > strength("a red bird") > 0
    assert strength("a red breast") > strength("a white breast. Some have a red breast") > 0
    assert strength("a red breast") > strength("juveniles have a red breast") > 0
    assert strength("no red breast") < strength("a blue tail") == 0


def test_the_word_list_names_only_marks_that_exist():
    assert all(Mark("wing", "colour", colour) in COLUMN_OF for colour in lexicon.COLOURS.values())
    assert all(Mark(part, "shape", s) in COLUMN_OF for part, words in lexicon.SHAPES.items() for s in words.values())


@pytest.mark.parametrize("unit", ["black, ", "wing and ", "red wing\n"])
def test_one_endless_sentence_takes_linear_time(unit):
    def seconds(characters: int) -> float:
        start = time.process_time()
        visual_phrases(unit * (characters // len(unit)))
        return time.process_time() - start

    assert seconds(40_000) < 30 * seconds(4_000) + 0.05
