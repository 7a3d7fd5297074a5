import numpy as np
import pytest
from scipy.io import loadmat

from tests.support.data_checks import named
from zslengine.core.errors import UserError
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.dataset import class_number, species_name
from zslengine.data.splits import Role, make_split

LISTS = {Role.TRAIN: "trainval.txt", Role.TEST_SEEN: "test_seen.txt", Role.TEST_UNSEEN: "test_unseen.txt"}


@pytest.fixture(scope="module")
def crops(real_data):
    return read_cub(real_data / "cub-crops")


def write_lists(folder, split, prefix=""):
    for role, file in LISTS.items():
        (folder / file).write_text("".join(f"{prefix}{split.paths[row]}\n" for row in split.rows(role)))


def test_the_proposed_split_is_the_published_one(crops, real_data):
    split = make_split("ps", crops, 0, real_data / "splits/proposed/CUB")
    assert np.bincount(split.roles).tolist() == [7057, 1764, 2967]
    assert split.notes == []
    (fold,) = split.folds
    assert named(split, fold) == set((real_data / "xlsa17/CUB/valclasses1.txt").read_text().split())


def test_the_other_splits_are_the_published_ones(crops, real_data):
    standard = make_split("ss", crops, 0)
    assert named(standard, standard.unseen) == set(
        (real_data / "splits/standard/CUB/testclasses.txt").read_text().split()
    )
    for name, file in (("scs", "easy"), ("sce", "hard")):
        split = make_split(name, crops, 0)
        published = loadmat(real_data / f"splits/text/train_test_split_{file}.mat")["test_cid"].ravel()
        assert set(map(class_number, named(split, split.unseen))) == set(published)


@pytest.mark.parametrize("name", ["ss", "scs", "sce"])
def test_validation_folds_cover_the_seen_classes_alone(crops, name):
    split = make_split(name, crops, 0)
    np.testing.assert_array_equal(split.folds.sum(axis=0), ~split.unseen)


def test_sce_validation_keeps_relatives_together(crops):
    split = make_split("sce", crops, 0)
    groups = [{species_name(name).split()[-1] for name in named(split, fold)} for fold in split.folds]
    assert sum(map(len, groups)) == len(set().union(*groups))


def test_without_lists_a_seeded_fifth_is_held_out_and_noted(cub):
    first, again, other = (make_split("ps", read_cub(cub), seed) for seed in (0, 0, 1))
    assert np.bincount(first.labels[first.rows(Role.TEST_SEEN)]).tolist() == [1, 1, 1, 0, 1, 1, 1]
    assert first.roles.tolist() == again.roles.tolist() != other.roles.tolist()
    assert "fifth" in first.notes[0]


def test_lists_may_carry_absolute_paths(cub, tmp_path):
    expected = make_split("ps", read_cub(cub), 5)
    write_lists(tmp_path, expected, prefix="/elsewhere/CUB_200_2011/images/")
    assert make_split("ps", read_cub(cub), 0, tmp_path).roles.tolist() == expected.roles.tolist()


def test_lists_that_leak_are_refused(cub, tmp_path):
    split = make_split("ps", read_cub(cub), 0)
    write_lists(tmp_path, split)
    with (tmp_path / "test_seen.txt").open("a") as file:
        file.write(split.paths[split.rows(Role.TRAIN)[0]])
    with pytest.raises(UserError, match=r"001\.Red_Bird/\d\.jpg in both trainval.txt and test_seen.txt"):
        make_split("ps", read_cub(cub), 0, tmp_path)
    split.roles[split.rows(Role.TEST_UNSEEN)[0]] = Role.TRAIN
    write_lists(tmp_path, split)
    with pytest.raises(UserError, match=r"004\.Yellow_Bird both seen and unseen"):
        make_split("ps", read_cub(cub), 0, tmp_path)
    split.roles[split.labels == 3] = Role.TRAIN
    write_lists(tmp_path, split)
    with pytest.raises(UserError, match=r"004\.Yellow_Bird on the wrong side"):
        make_split("ps", read_cub(cub), 0, tmp_path)


def test_a_stored_split_is_split_again_like_its_data(cub):
    stored = make_split(None, read_cub(cub), 0)
    again, expected = make_split("ss", stored, 3), make_split("ss", read_cub(cub), 3)
    assert (stored.name, again.dataset, again.roles.tolist()) == ("ps", "CUB", expected.roles.tolist())
    assert again.unseen.tolist() != stored.unseen.tolist()


def test_a_split_with_no_unseen_class_at_hand_is_refused(cub):
    with pytest.raises(UserError, match="8 seen and 0 unseen"):
        make_split("sce", read_cub(cub), 0)
