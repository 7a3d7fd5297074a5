import numpy as np
import pytest
from PIL import Image

from tests.support.photo_files import IN_COLOUR, IN_GREY, saved, side_by_side
from zslengine.analysis.parts.gallery import compare
from zslengine.analysis.results.predictions import predictions_table
from zslengine.birds.anatomy import ALL_PARTS
from zslengine.core.errors import UserError
from zslengine.core.metrics import keypoint_hits
from zslengine.core.progress import SILENT
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.photos import decode_photo, read_photo
from zslengine.data.splits import Role
from zslengine.jobs.request import Request
from zslengine.methods.common.whitened_centres import WhitenedCentres
from zslengine.pipelines.grounding.grounder import Grounder
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import built_in, detector_of
from zslengine.store.tables import read_split


@pytest.fixture(scope="module")
def grounder(real_data):
    return Grounder(grounding_runs())


@pytest.fixture(scope="module")
def picture(cardinal):
    return read_photo(cardinal).image


def assert_alike(grounding, expected, scale=1):
    tolerance = 0.02 * max(expected["size"])
    assert grounding["size"] == [side * scale for side in expected["size"]]
    assert grounding["species"][0]["class"] == expected["species"][0]["class"]
    assert np.divide(grounding["bird"]["box"], scale) == pytest.approx(expected["bird"]["box"], abs=tolerance)
    head, expected_head = grounding["parts"]["head"], expected["parts"]["head"]
    assert np.divide(head["box"], scale) == pytest.approx(expected_head["box"], abs=tolerance)
    assert head["terms"][0]["term"] in [term["term"] for term in expected_head["terms"][:2]]


def test_whole_photos_get_the_keypoints_and_names_that_the_runs_stored_for_their_crops(grounder, real_data):
    """The reference is the runs' own answers, right or wrong. The finder's box differs a little from the crop's."""
    photos = [photo for photo in compare(built_in("detector"), read_cub(real_data / "cub-frames")) if not photo.seen][
        ::5
    ]
    groundings = [grounder.ground(read_photo(photo.file)) for photo in photos]
    found = np.array([list(grounding["keypoints"].values()) for grounding in groundings])
    stored, birds = np.array([photo.detected[0] for photo in photos]), np.array([photo.bird for photo in photos])
    assert keypoint_hits(found, stored, birds)[stored[..., 2] > 0.5].mean() > 0.93
    named = predictions_table(built_in("transport")).set_index("photo")["predicted_among_all"]
    same = [each["species"][0]["class"] == named[photo.path] for each, photo in zip(groundings, photos, strict=True)]
    assert np.mean(same) > 0.75


def test_the_photos_that_set_the_unfamiliar_threshold_are_seldom_warned_of(grounder, real_data):
    frames, split = read_cub(real_data / "cub-frames"), read_split(built_in("transport"))
    training = {split.paths[row] for row in split.rows(Role.TRAIN)}
    rows = [row for row, path in enumerate(frames.paths) if path in training][::40]
    assert np.mean([grounder.ground(read_photo(frames.file(row)))["unfamiliar"] for row in rows]) < 0.15


def test_each_visible_part_and_the_crown_list_a_colour(grounder, cardinal):
    grounding = grounder.ground(read_photo(cardinal))
    for name, part in grounding["parts"].items():
        if part:
            assert name.replace("head", "crown") in [
                mark["feature"] for mark in part["marks"] if mark["kind"] == "colour"
            ]
            assert [mark["score"] for mark in part["marks"]] == sorted(
                (m["score"] for m in part["marks"]), reverse=True
            )
    bill = next(mark for mark in grounding["parts"]["head"]["marks"] if mark["phrase"] == "cone-shaped bill")
    (x0, y0, x1, y1), (x, y, _) = bill["box"], grounding["keypoints"]["beak"]
    assert x0 <= x <= x1
    assert y0 <= y <= y1


def test_the_parts_shares_add_up_to_the_difference_in_score(grounder, cardinal):
    sighting = grounder.sight(read_photo(cardinal))
    why, (first, second) = sighting.report()["why"], sighting.classification.likeliest[:2]
    model = WhitenedCentres.restore(built_in("transport").read_arrays("weights"))
    scores = model.score(sighting.text_features[None])[0]
    assert list(why["contributions"]) == [*ALL_PARTS, "remainder"]
    assert sum(why["contributions"].values()) == pytest.approx(scores[first] - scores[second], abs=1e-5)
    assert why["difference"] == pytest.approx(scores[first] - scores[second], abs=1e-5)


def test_a_strange_bird_has_marks_and_no_confident_name(grounder, real_data):
    ostrich = grounder.ground(read_photo(real_data / "other-birds/n01518878_ostrich.jpg"))
    assert ostrich["unfamiliar"]
    assert ostrich["species"][0]["score"] < 0.5
    assert "black wing" in [mark["phrase"] for mark in ostrich["parts"]["wing"]["marks"]]


def test_a_box_gives_positions_in_the_whole_photo(grounder, cardinal, real_data):
    pair = decode_photo(saved(side_by_side(real_data / "not-birds/n02088364_beagle.jpg", cardinal), "PNG"))
    found = grounder.sight(pair, (448, -5, 5000, 448)).report()
    assert (found["species"][0]["name"], found["size"]) == ("Cardinal", [896, 448])
    assert found["bird"]["box"][0] >= 448
    assert found["keypoints"]["beak"] == pytest.approx(grounder.ground(pair)["keypoints"]["beak"], abs=15)
    assert grounder.sight(pair, (0, 0, 448, 448)) is None
    with pytest.raises(UserError, match="holds none of this photo"):
        grounder.sight(pair, (900, 0, 1000, 100))
    with pytest.raises(UserError, match="no bird 5"):
        grounder.sight(pair, chosen=4)


def test_aibe_names_the_bird_when_asked_to(grounder, cardinal):
    grounding = Grounder(grounding_runs(built_in("aibe"))).ground(read_photo(cardinal))
    assert grounding["species"][0]["name"] == "Cardinal"
    assert list(grounding["why"]["contributions"]) == ["whole bird"]


@pytest.mark.parametrize("form", [*IN_COLOUR, *IN_GREY])
def test_every_form_of_a_photo_gives_the_same_result(grounder, picture, form):
    clean = picture if form in IN_COLOUR else picture.convert("L").convert("RGB")
    expected = grounder.ground(decode_photo(saved(clean, "PNG")))
    assert_alike(grounder.ground(decode_photo((IN_COLOUR | IN_GREY)[form](picture))), expected)


def test_fifty_megapixels_give_the_same_result(grounder, picture, cardinal):
    scale = int(np.ceil(np.sqrt(50e6 / (picture.width * picture.height))))
    large = saved(picture.resize((picture.width * scale, picture.height * scale)), "JPEG", quality=90)
    assert_alike(grounder.ground(decode_photo(large)), grounder.ground(read_photo(cardinal)), scale)


@pytest.mark.parametrize("size", [(300, 200), (1, 1), (5000, 2)])
def test_a_blank_picture_has_no_bird(grounder, size):
    grounding = grounder.ground(decode_photo(saved(Image.new("RGB", size, "white"), "PNG")))
    assert grounding == {"size": list(size), "bird": None, "keypoints": {}, "parts": {}, "species": []}


def test_a_run_replaces_its_own_kind_even_on_another_backbone(grounder, cardinal, cub, articles, tiny_backbone):
    text = train_here(Request(method="pzsc", data=cub, articles=articles, backbone=tiny_backbone), None, SILENT)
    photo = read_photo(cardinal)
    expected, new_terms = grounder.ground(photo), Grounder(grounding_runs(text)).ground(photo)
    assert (new_terms["species"], new_terms["keypoints"]) == (expected["species"], expected["keypoints"])
    assert new_terms["article"].endswith("_Bird")
    new_parts = Grounder(grounding_runs(detector_of(text))).ground(photo)
    assert new_parts["species"][0]["class"] == expected["species"][0]["class"]
    assert new_parts["keypoints"] != expected["keypoints"]
