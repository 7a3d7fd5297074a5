from xml.etree import ElementTree

import numpy as np
import pytest

from zslengine.analysis.stored_birds import StoredBirds
from zslengine.birds.anatomy import BIRD
from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, Mark
from zslengine.birds.phrases.phrase import Phrase
from zslengine.charts.sketch.claimed import claimed_sketch, marks_to_paint
from zslengine.charts.sketch.drawing import sketch
from zslengine.charts.sketch.plumage import PAINTS
from zslengine.charts.sketch.pose import PERCHED, pose_of
from zslengine.charts.style import PART_COLOURS
from zslengine.store.catalogue import built_in

RED_CROWN, RED_THROAT, WHITE_THROAT = (
    Mark(feature, "colour", value) for feature, value in (("crown", "red"), ("throat", "red"), ("throat", "white"))
)
FACING_RIGHT = {
    "back": (100, 55), "belly": (110, 150), "breast": (170, 120), "tail": (-65, 100), "nape": (150, 45),
    "throat": (205, 90), "crown": (190, 20), "beak": (250, 50), "right wing": (90, 100), "right leg": (100, 200),
}  # fmt: skip


def keypoints(places):
    return np.array([(*places[name], 1) if name in places else (0, 0, 0) for name in BIRD.keypoints], float)


def marks(chance, *named):
    return chance * np.isin(range(len(MARKS)), [COLUMN_OF[mark] for mark in named])


def assert_is_a_labelled_picture(svg):
    assert "".join(ElementTree.fromstring(svg).itertext()) == "sketch"
    assert "nan" not in svg
    assert "inf" not in svg


def test_a_likely_colour_is_full_a_doubtful_one_thin_and_an_unlikely_one_absent():
    assert PAINTS["red"] in sketch(marks(0.6, RED_CROWN))
    assert PAINTS["red"] not in sketch(marks(0.4, RED_CROWN))
    assert sketch(marks(0.4, RED_CROWN)) != sketch(marks(0.1, RED_CROWN)) == sketch(marks(0))


def test_every_colour_changes_the_picture():
    bare = sketch(marks(0))
    assert [mark for mark in MARKS if mark.value == "blue" and sketch(marks(1, mark)) == bare] == []


def test_every_pattern_and_shape_can_be_drawn():
    for mark in MARKS:
        if mark.kind != "colour":
            assert_is_a_labelled_picture(claimed_sketch([RED_CROWN, mark]))


def test_the_pose_follows_the_keypoints():
    right = keypoints(FACING_RIGHT)
    assert pose_of(right).head.forward.real > 0 > pose_of(right * [-1, 1, 1]).head.forward.real
    assert pose_of(right).feet
    assert not pose_of(right).wings
    assert pose_of(keypoints(FACING_RIGHT | {"right wing": (90, -60)})).wings
    assert pose_of(keypoints({})) is PERCHED


def test_any_keypoints_give_a_picture():
    random = np.random.default_rng(0)
    for points in (np.ones((len(BIRD.keypoints), 3)), *random.random((40, len(BIRD.keypoints), 3))):
        assert_is_a_labelled_picture(sketch(random.random(len(MARKS)) ** 4, points))


def test_a_text_paints_one_plumage_and_a_named_part_wins():
    def painted(*phrases):
        return marks_to_paint([Phrase("", 0, 0, own, **how) for own, how in phrases])

    red_bird = (RED_CROWN, RED_THROAT), {"scope": "bird"}
    assert painted(red_bird, ((WHITE_THROAT,), {})) == [WHITE_THROAT, RED_CROWN]
    assert painted(((RED_CROWN,), {"negated": True})) == []
    female = (WHITE_THROAT,), {"plumage": "female"}
    assert painted(female, ((RED_THROAT,), {"plumage": "male"})) == [RED_THROAT]
    assert painted(female) == [WHITE_THROAT]


@pytest.mark.parametrize(("species", "colour"), [("Cardinal", "red"), ("American Goldfinch", "yellow")])
def test_a_stored_bird_is_drawn_with_its_marks_and_boxes(species, colour):
    birds = StoredBirds(built_in("detector"))
    bird = birds[birds.example_of(species)]
    svg = sketch(bird.marks, bird.keypoints, parts=bird.parts, only="head")
    assert_is_a_labelled_picture(svg)
    assert bird.species == species
    assert PAINTS[colour] in svg
    assert [part for part in BIRD.parts if PART_COLOURS[part] in svg] == ["head"]
    assert birds.example_of("Dodo") is None
