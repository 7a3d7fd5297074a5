import shutil

import numpy as np
import pytest

from tests.support.data_checks import SAVED_AS, assert_same
from tests.support.toy_data import CLASSES
from zslengine.core.errors import UserError
from zslengine.data.benchmarks.cub import read_cub


def test_real_crops_and_frames(real_data):
    crops, frames = read_cub(real_data / "cub-crops"), read_cub(real_data / "cub-frames/CUB_200_2011")
    assert (len(crops.paths), crops.attributes.shape, crops.notes) == (11_788, (200, 312), [])
    assert (len(frames.paths), frames.classes) == (1_000, crops.classes[:50])
    assert frames.boxes[0] == pytest.approx([12.5, 100.4, 360.1, 267.1])
    assert frames.keypoints[0, 1] == pytest.approx([336.9, 143.4, 1])
    np.testing.assert_array_equal(frames.attributes, crops.attributes[:50])


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(cub, form):
    expected = read_cub(cub)
    for table in cub.rglob("*.txt"):
        table.write_bytes(SAVED_AS[form](table.read_text()))
    assert_same(read_cub(cub), expected)


def test_rows_are_joined_by_id_in_any_order(cub):
    expected = read_cub(cub)
    for table in [*cub.glob("*.txt"), cub / "parts/part_locs.txt"]:
        table.write_text("\n".join(reversed(table.read_text().splitlines())))
    assert_same(read_cub(cub.parent), expected)


def test_absent_photos_are_left_out_with_a_note(cub):
    whole = read_cub(cub)
    shutil.rmtree(cub / "images" / CLASSES[1])
    partial = read_cub(cub)
    assert partial.classes == [CLASSES[0], *CLASSES[2:]]
    assert [partial.classes[label] for label in partial.labels] == [path.split("/")[0] for path in partial.paths]
    np.testing.assert_array_equal(partial.attributes, np.delete(whole.attributes, 1, axis=0))
    assert "5 of 40 listed photos are absent" in partial.notes[0]


def test_keypoints_are_missed_only_when_needed(cub):
    shutil.rmtree(cub / "parts")
    dataset = read_cub(cub)
    with pytest.raises(UserError, match="no keypoints"):
        dataset.annotated_keypoints()


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("bounding_boxes.txt", lambda text: text.replace(".", ","), "line 1: expected 5 numbers"),
        ("bounding_boxes.txt", lambda text: text.replace("45.0", "nan"), "line 1: expected 5 numbers"),
        ("bounding_boxes.txt", lambda text: text.replace("45.0", "0"), "photo 1, 2, 3 and 37 more an empty box"),
        ("bounding_boxes.txt", lambda text: text.split("\n", 1)[1], "lacks lines for photo 1"),
        ("image_class_labels.txt", lambda text: text + "1 2\n", "line 41: an earlier line"),
        ("classes.txt", lambda text: text.split("\n", 1)[1], "class 1, which is not"),
        ("images.txt", lambda text: "", "is empty"),
        ("images.txt", lambda text: "id path\n" + text, "line 1: expected an id"),
        ("attributes/class_attribute_labels_continuous.txt", lambda text: text.split("\n", 1)[1], "7 rows for 8"),
    ],
)
def test_a_faulty_table_is_named_with_the_cause(cub, table, change, message):
    (cub / table).write_text(change((cub / table).read_text()))
    with pytest.raises(UserError, match=message) as refusal:
        read_cub(cub)
    assert table.split("/")[-1] in str(refusal.value)
