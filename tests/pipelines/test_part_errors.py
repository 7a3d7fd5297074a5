import numpy as np
import pytest

from zslengine.analysis.parts.errors import Scope, accuracy_by_part
from zslengine.analysis.parts.gallery import compare
from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.anatomy import is_present
from zslengine.data.benchmarks.cub import read_cub
from zslengine.store.catalogue import built_in

BIRD = ANATOMIES["CUB"]
LEG = BIRD.parts.index("leg")


@pytest.fixture(scope="module")
def unseen(real_data):
    return [photo for photo in compare(built_in("detector"), read_cub(real_data / "cub-crops")) if not photo.seen]


def test_accuracy_per_part_is_what_the_run_measured(unseen):
    table, metrics = accuracy_by_part(unseen, BIRD).set_index("Part"), built_in("detector").metrics
    # The stored detections have half the precision of those that were measured.
    assert table["Keypoint PCK"].to_dict() == pytest.approx(metrics["pck_by_part"], abs=0.15)
    assert table["Box precision"].to_dict() == pytest.approx(metrics["part_precision_by_part"], abs=0.15)
    assert np.average(table["Box recall"], weights=table["Visible"]) == pytest.approx(metrics["part_recall"], abs=0.1)
    assert (table["Visible"] + table["Hidden"] == len(unseen)).all()


@pytest.mark.parametrize(
    ("how", "states"),
    [
        ("Missed", {(False, True)}),
        ("Hidden", {(False, False), (True, False)}),
        ("Hidden but reported", {(True, False)}),
    ],
)
def test_a_missing_part_filter_keeps_all_such_photos_and_no_other(unseen, how, states):
    def detected_and_annotated(photo):
        return is_present(photo.detected[1])[LEG], is_present(photo.annotated[1])[LEG]

    expected = [photo.path for photo in unseen if detected_and_annotated(photo) in states]
    assert expected
    assert [photo.path for photo in Scope(BIRD, "leg").select(unseen, missing=how, worst_first=False)] == expected
    assert accuracy_by_part(unseen, BIRD)[how][LEG] == len(expected)


def test_the_worst_error_is_that_of_the_chosen_part(unseen):
    at = BIRD.keypoints.index("tail")

    def tail_error(photo):
        found, annotated = photo.detected[0][at], photo.annotated[0][at]
        return annotated[2] * np.hypot(*(found - annotated)[:2]) / max(photo.bird[2:] - photo.bird[:2])

    tails = Scope(BIRD, "tail")
    first = tails.select(unseen, missing=None, worst_first=True)[0]
    assert tails.worst(first) == ("tail", pytest.approx(max(map(tail_error, unseen))))
    assert tails.found(first) == (0, 1)
