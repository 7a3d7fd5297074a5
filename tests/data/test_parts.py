import numpy as np
import pytest

from zslengine.data.parts import ANATOMIES, is_present, to_pixels, to_relative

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
