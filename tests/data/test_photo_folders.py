import shutil

import numpy as np
import pytest
from scipy.io import savemat

from tests.support.data_checks import SAVED_AS, assert_same, class_of_each_photo
from tests.support.toy_formats import cells, write_awa2, write_sun
from zslengine.core.errors import UserError
from zslengine.data.formats import read_dataset
from zslengine.data.splits import make_split


@pytest.fixture
def awa2(tmp_path):
    return write_awa2(tmp_path / "Animals_with_Attributes2")


def test_real_awa2_tables(real_data, tmp_path):
    root = shutil.copytree(real_data / "awa2", tmp_path / "awa2", copy_function=shutil.copyfile)
    root.chmod(0o700)
    names = (root / "classes.txt").read_text().split()[1::2]
    for name in names:
        (root / "JPEGImages" / name).mkdir(parents=True)
        (root / "JPEGImages" / name / f"{name}_10001.jpg").touch()
    dataset = read_dataset(root)
    assert dataset.attributes[dataset.classes.index("killer+whale"), :2] == pytest.approx([83.4, 64.79])
    assert dataset.attributes[dataset.classes.index("antelope"), 3:5] == pytest.approx([0, 12.34])
    assert dataset.notes == ["4 attribute values of antelope are missing and count as 0."]
    assert [make_split(name, dataset, 0).unseen.sum() for name in ("ps", "ss")] == [10, 10]


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(awa2, form):
    expected = read_dataset(awa2)
    for table in awa2.glob("*.txt"):
        table.write_bytes(SAVED_AS[form](table.read_text()))
    assert_same(read_dataset(awa2), expected)


def test_stray_files_are_noted_and_hidden_ones_are_not(awa2):
    expected = read_dataset(awa2)
    for stray in ("pig/._0.jpg", "pig/Thumbs.db", "pig/licence.txt", "cover.jpg"):
        (awa2 / "JPEGImages" / stray).touch()
    dataset = read_dataset(awa2)
    assert_same(dataset, expected)
    assert dataset.notes[0].startswith("2 of 42 files are not photos in a class's folder")


def test_a_class_folder_may_be_a_link(awa2, tmp_path):
    expected = read_dataset(awa2)
    (awa2 / "JPEGImages/pig").symlink_to((awa2 / "JPEGImages/pig").rename(tmp_path / "elsewhere"))
    assert_same(read_dataset(awa2), expected)


def test_a_folder_of_no_listed_class_is_refused(awa2):
    (awa2 / "JPEGImages/pig").rename(awa2 / "JPEGImages/hog")
    with pytest.raises(UserError, match=r"classes\.txt lacks hog"):
        read_dataset(awa2)


def test_sun_joins_nested_folders_and_averages_the_votes(tmp_path):
    root = write_sun(tmp_path / "SUN")
    bare = read_dataset(root)
    assert class_of_each_photo(bare)[bare.paths.index("f/factory/indoor/0.jpg")] == "factory_indoor"
    assert (bare.attributes, bare.boxes) == (None, None)

    (root / "SUNAttributeDB").mkdir()
    votes = np.outer(bare.labels + np.tile([-2, -1, 0, 1, 2], 8), np.ones(102))
    savemat(root / "SUNAttributeDB/images.mat", {"images": cells(bare.paths[::-1])})
    savemat(root / "SUNAttributeDB/attributeLabels_continuous.mat", {"labels_cv": votes[::-1]})
    np.testing.assert_array_equal(read_dataset(root).attributes, np.outer(range(8), np.ones(102)))
