import pytest

from tests.support.toy_data import write_cub
from tests.support.toy_formats import write_awa2, write_nabirds, write_part_features, write_sun, write_xlsa17
from zslengine.core.errors import UserError
from zslengine.data.formats import read_dataset
from zslengine.data.splits import make_split


@pytest.mark.parametrize(
    ("write", "name", "has_photos", "default"),
    [
        (write_cub, "CUB", True, "ps"),
        (write_awa2, "AwA2", True, "ps"),
        (write_sun, "SUN", True, "ps"),
        (write_nabirds, "NABirds", True, "scs"),
        (lambda folder: write_xlsa17(folder, "SUN"), "SUN", False, "ps"),
        (lambda folder: write_part_features(folder, "NABirds"), "NABirds", False, "scs"),
        (write_part_features, "CUB", False, "scs"),
    ],
)
def test_a_format_is_recognised_from_its_folder_or_the_parent(tmp_path, write, name, has_photos, default):
    folder = write(tmp_path / "any name")
    for given in (folder, tmp_path):
        dataset = read_dataset(given)
        assert (dataset.name, dataset.folder, len(dataset.paths), len(dataset.classes)) == (name, folder, 40, 8)
        assert (dataset.images is not None, dataset.features is None) == (has_photos, has_photos)
    split = make_split(None, dataset, 0)
    assert (split.dataset, split.name, split.unseen.sum()) == (name, default, 2)


def test_a_parent_of_several_data_sets_is_refused_unless_one_is_cub(tmp_path):
    write_xlsa17(tmp_path / "AWA2", "AwA2")
    write_xlsa17(tmp_path / "SUN", "SUN")
    with pytest.raises(UserError, match="several data sets: AWA2, SUN"):
        read_dataset(tmp_path)
    cub = write_cub(tmp_path / "CUB_200_2011")
    assert read_dataset(tmp_path).folder == cub


def test_an_archive_and_an_empty_folder_are_refused(tmp_path):
    (tmp_path / "xlsa17.zip").touch()
    with pytest.raises(UserError, match="Give the unpacked folder"):
        read_dataset(tmp_path / "xlsa17.zip")
    with pytest.raises(UserError, match="such as CUB_200_2011"):
        read_dataset(tmp_path)


def test_a_split_of_another_data_set_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"no split 'sce' of this AwA2 data\. Choose from ps, ss"):
        make_split("sce", read_dataset(write_xlsa17(tmp_path, "AwA2")), 0)
