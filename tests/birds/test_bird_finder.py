import numpy as np
import pytest
import torch
from PIL import Image

from zslengine.birds.finder import scenes
from zslengine.birds.finder.finder import BirdFinder
from zslengine.birds.finder.scenes import Composite
from zslengine.core.metrics import box_overlaps
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.photos import Photo, read_photo
from zslengine.encoders.backbone import Backbone
from zslengine.store.catalogue import built_in


class CountingBackbone(Backbone):
    passes = 0

    def __call__(self, images):
        self.passes += len(images)
        return super().__call__(images)


@pytest.fixture(scope="module")
def backbone(real_data):
    return CountingBackbone(built_in("locator").manifest.backbone, torch.device("cpu"))


@pytest.fixture(scope="module")
def finder(backbone):
    return BirdFinder(built_in("locator").read_arrays("weights"), backbone)


@pytest.fixture(scope="module")
def scene(real_data, cardinal):
    frames = read_cub(real_data / "cub-frames")
    return Composite.of(read_photo(cardinal), frames.boxes[frames.paths.index(f"017.Cardinal/{cardinal.name}")])


def overlaps(birds, boxes):
    assert len(birds) == len(boxes)
    return box_overlaps(np.array([bird.box for bird in birds]).reshape(-1, 4), boxes)


def test_a_usual_photo_takes_two_passes_and_hands_on_the_second(finder, backbone, scene):
    before = backbone.passes
    birds = finder.find(scene.photo())
    assert backbone.passes - before == 2
    assert overlaps(birds, scene.boxes) > 0.7
    assert torch.equal(birds[0].features.patches, backbone([scene.photo().cut(birds[0].box)]).patches)


def test_boxes_are_in_pixels_of_the_full_size_photo(finder, scene):
    large = Photo(scene.image, (scene.image.width * 10, scene.image.height * 10))
    assert overlaps(finder.find(large), scene.boxes * 10) > 0.7


def test_of_two_birds_the_larger_comes_first(finder, scene):
    small = scene.scaled(0.6)
    framed = Image.new("RGB", (small.image.width, scene.image.height), "grey")
    framed.paste(small.image)
    pair = scenes.side_by_side(Composite(framed, small.boxes), scene)
    assert overlaps(finder.find(pair.photo()), pair.boxes[::-1]).min() > 0.5


@pytest.mark.parametrize("share", [0.08, 0.03])
def test_a_distant_bird_is_found(finder, scene, share, monkeypatch):
    monkeypatch.setattr(scenes, "DISTANT_SIZES", (share, share))
    far = scenes.distant(scene, np.random.default_rng(0))
    assert overlaps(finder.find(far.photo()), far.boxes) > 0.5


def test_birds_of_other_families_are_found(finder, real_data):
    found = [bool(finder.find(read_photo(file))) for file in sorted((real_data / "other-birds").iterdir())]
    assert np.mean(found) >= 0.9


def test_noise_and_print_hold_no_bird(finder):
    random = np.random.default_rng(1)
    for _ in range(3):
        assert finder.find(scenes.blank(random).photo()) == []


@pytest.mark.parametrize("name", ["admiral", "koala", "airship", "seashore"])
def test_other_photos_hold_no_bird(finder, real_data, name):
    assert finder.find(read_photo(next((real_data / "not-birds").glob(f"*_{name}.*")))) == []


@pytest.mark.parametrize(("logit", "count"), [(-1, 1), (-1.2, 0)])
def test_a_run_with_no_birdness_answers_by_its_own_classifier(backbone, scene, logit, count):
    arrays = {name: value for name, value in built_in("locator").read_arrays("weights").items() if "bird" not in name}
    arrays |= {"presence.weight": np.zeros((1, 768), np.float32), "presence.bias": np.float32([logit])}
    birds = BirdFinder(arrays, backbone).find(scene.photo())
    assert (overlaps(birds, scene.boxes[:count]) > 0.7).all()
