import numpy as np
import pytest
from PIL import Image

from zslengine.birds.finder import scenes
from zslengine.birds.finder.scenes import Composite


def red_bird(size=(400, 300), box=(120, 60, 280, 200)):
    image = Image.new("RGB", size, "blue")
    image.paste("red", box)
    return Composite(image, np.array([box], float))


def red_extent(image):
    return image.getchannel("R").point(lambda level: 255 * (level > 127)).getbbox()


@pytest.mark.parametrize("seed", range(3))
def test_boxes_follow_the_bird(seed):
    random = np.random.default_rng(seed)
    far, near = scenes.distant(red_bird(), random), scenes.closer(red_bird(), random)
    head = scenes.head_only(red_bird(), np.array([[130, 70], [150, 80]]), random)
    for scene in (far, near, head):
        assert scene.boxes[0] == pytest.approx(red_extent(scene.image), abs=2)
    assert 0.05 <= np.ptp(far.relative_boxes()[0, ::2]) <= 0.2
    assert head.image.width < 80


def test_a_pair_keeps_both_birds_at_one_height():
    pair = scenes.side_by_side(red_bird(), red_bird((100, 150), (10, 20, 50, 60)))
    assert pair.image.size == (600, 300)
    assert pair.boxes.tolist() == [[120, 60, 280, 200], [420, 40, 500, 120]]
    assert red_extent(pair.image) == pytest.approx((120, 40, 500, 200), abs=1)


def test_a_background_holds_no_bird():
    empty = scenes.background(red_bird())
    assert (empty.image.size, red_extent(empty.image)) == ((120, 300), None)


@pytest.mark.parametrize("box", [(0, 0, 400, 300), (5, 5, 6, 6)])
def test_a_bird_of_any_size_can_be_made_distant(box):
    far = scenes.distant(red_bird(box=box), np.random.default_rng(0))
    assert far.image.size == scenes.CANVAS
    assert 0 < np.ptp(far.relative_boxes()[0, ::2]) <= 0.2
