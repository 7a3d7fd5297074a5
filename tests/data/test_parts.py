import numpy as np
import pytest

from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.anatomy import Anatomy, Part, is_present, to_pixels, to_relative
from zslengine.data.benchmarks.cub import read_cub

CUB = ANATOMIES["CUB"]
BIRD = np.array([[100.0, 50, 500, 150]])  # the square root of its area is 200


def boxes_for(**points):
    keypoints = np.zeros((1, len(CUB.keypoints), 3))
    for name, point in points.items():
        keypoints[0, CUB.keypoints.index(name)] = point
    return dict(zip(CUB.parts, to_pixels(CUB.part_boxes(to_relative(keypoints, BIRD), BIRD), BIRD)[0], strict=True))


def test_a_box_spans_its_visible_keypoints_with_an_even_margin():
    head = boxes_for(beak=(200, 100, 0.9), crown=(240, 80, 0.6), nape=(400, 120, 0.4))["head"]
    assert head == pytest.approx([186, 66, 254, 114, 0.9])


def test_a_box_stays_inside_the_bird():
    assert boxes_for(tail=(500, 150, 1))["tail"] == pytest.approx([472, 122, 500, 150, 1])


def test_a_part_under_one_seventh_is_missing():
    boxes = boxes_for(back=(300, 100, 0.14), belly=(300, 100, 0.145))
    assert not is_present(boxes["back"])
    assert is_present(boxes["belly"])


def test_nabirds_has_no_leg_and_its_bill_is_on_the_head():
    nabirds = ANATOMIES["NABirds"]
    assert nabirds.parts == ("head", "back", "belly", "breast", "wing", "tail")
    assert nabirds.keypoints.index("bill") in nabirds.part_keypoints["head"]


def test_a_butterfly_has_the_parts_that_its_data_set_declares():
    wings = ("left forewing", "right forewing")
    butterfly = Anatomy(("thorax", *wings), {"thorax": Part(("thorax",), 0.05), "wings": Part(wings, 0.1)})
    keypoints = to_relative(np.array([[[300.0, 100, 1], [200, 90, 1], [400, 90, 1]]]), BIRD)
    thorax, spread = to_pixels(butterfly.part_boxes(keypoints, BIRD), BIRD)[0]
    assert butterfly.parts == ("thorax", "wings")
    assert thorax == pytest.approx([290, 90, 310, 110, 1])
    assert spread == pytest.approx([180, 70, 420, 110, 1])


def test_cubs_parts_are_those_that_the_stored_detectors_learnt():
    stored = {"head": [1, 4, 6, 9, 10, 14], "back": [0], "belly": [2], "breast": [3], "leg": [7, 11], "wing": [8, 12]}
    assert CUB.part_keypoints == stored | {"tail": [13]}


def test_other_keypoints_in_cubs_layout_are_not_taken_for_a_birds(cub):
    (cub / "parts/parts.txt").write_text("".join(f"{at} {name}\n" for at, name in enumerate(CUB.keypoints, 1)))
    assert read_cub(cub).keypoints is not None
    (cub / "parts/parts.txt").write_text("1 thorax\n2 left forewing\n")
    assert read_cub(cub).keypoints is None
    assert "parts.txt" in read_cub(cub).notes[-1]
