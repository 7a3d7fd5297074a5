import shutil

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from tests.support.data_checks import assert_same, class_of_each_photo, named
from tests.support.toy_formats import cells, change_mat, write_awa2, write_sun, write_xlsa17
from zslengine.core.errors import UserError
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.formats import read_dataset
from zslengine.data.splits import Role, make_split

LISTS = ("trainval_loc", "test_seen_loc", "test_unseen_loc")


@pytest.fixture
def xlsa17(tmp_path):
    return write_xlsa17(tmp_path / "CUB")


def words(file):
    return file.read_text().split()


def with_generated_features(published, folder):
    """The real att_splits.mat, and a res101.mat whose labels fit its lists."""
    stored = loadmat(shutil.copy(published / "att_splits.mat", folder))
    names = [cell.item() for cell in stored["allclasses_names"].ravel()]
    labels = np.zeros(sum(stored[name].size for name in LISTS), np.uint16)
    for name, file in zip(LISTS, ("trainval", "trainval", "test"), strict=True):
        numbers = [names.index(label) + 1 for label in words(published / f"{file}classes.txt")]
        labels[stored[name].ravel() - 1] = np.resize(numbers, stored[name].size)
    savemat(folder / "res101.mat", {"features": np.ones((3, len(labels))), "labels": labels[:, None]})
    return read_dataset(folder)


@pytest.mark.parametrize(
    ("name", "counts", "shape"),
    [
        ("CUB", [7057, 1764, 2967], (200, 312)),
        ("AWA2", [23527, 5882, 7913], (50, 85)),
        ("SUN", [10320, 2580, 1440], (717, 102)),
    ],
)
def test_real_splits(real_data, tmp_path, name, counts, shape):
    published = real_data / "xlsa17" / name
    dataset = with_generated_features(published, tmp_path)
    assert (dataset.name.upper(), dataset.attributes.shape, dataset.attributes.min()) == (name, shape, 0)
    proposed, standard = make_split(None, dataset, 0), make_split("ss", dataset, 0)
    assert np.bincount(proposed.roles).tolist() == counts
    assert named(proposed, proposed.unseen) == set(words(published / "testclasses.txt"))
    assert [named(proposed, fold) for fold in proposed.folds] == [set(words(published / "valclasses1.txt"))]
    assert named(standard, standard.unseen) == set(words(real_data / "splits/standard" / name / "testclasses.txt"))
    np.testing.assert_array_equal(standard.folds.sum(axis=0), ~standard.unseen)


def test_real_attributes_are_joined_by_name(real_data, tmp_path):
    table = np.loadtxt(real_data / "cub-crops/CUB_200_2011/attributes/class_attribute_labels_continuous.txt")
    dataset = with_generated_features(real_data / "xlsa17/CUB", tmp_path)
    np.testing.assert_allclose(dataset.attributes, table / np.linalg.norm(table, axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize("width", [12, 40])  # 40 makes the matrix square
def test_features_keep_their_photo_and_class(tmp_path, cub, width):
    dataset = read_dataset(write_xlsa17(tmp_path / "CUB", width=width))
    photos = read_cub(cub)
    assert (dataset.paths, class_of_each_photo(dataset)) == (photos.paths, class_of_each_photo(photos))
    np.testing.assert_allclose(dataset.features, loadmat(tmp_path / "CUB/res101.mat")["features"].T, rtol=1e-6)


def test_files_as_people_save_them_again(xlsa17):
    expected = read_dataset(xlsa17)

    def padded(names):
        return [cell.item().replace("/", "\\") for cell in names.ravel()]

    change_mat(xlsa17 / "res101.mat", features=np.transpose, labels=lambda old: old.T.astype(float), image_files=padded)
    change_mat(xlsa17 / "att_splits.mat", att=np.transpose, allclasses_names=padded)
    assert_same(read_dataset(xlsa17), expected)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("res101.mat", {"labels": lambda old: old - 1}, "labels holds 0, outside 1 to 8"),
        ("res101.mat", {"labels": lambda old: 9 - old}, "labels does not follow allclasses_names"),
        ("res101.mat", {"labels": lambda old: old[1:]}, "39 values for 40 files"),
        ("res101.mat", {"features": lambda old: old[:, 1:]}, "features is 12 x 39, where one side should be 40"),
        ("res101.mat", {"features": lambda old: old * np.nan}, "features is not a matrix of finite numbers"),
        ("att_splits.mat", {"test_seen_loc": None}, "test_seen_loc is missing"),
        ("att_splits.mat", {"trainval_loc": lambda old: old - 1}, "trainval_loc holds 0"),
        ("att_splits.mat", {"test_seen_loc": lambda old: np.append(old, 1)}, "Red_Bird/0.jpg in both trainval_loc and"),
    ],
)
def test_faulty_files_are_refused(xlsa17, file, change, message):
    change_mat(xlsa17 / file, **change)
    with pytest.raises(UserError, match=message):
        make_split(None, read_dataset(xlsa17), 0)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: whole[: len(whole) // 2], "not a whole .mat file"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n" * 4, "not a whole .mat file"),
        (lambda whole: whole[:124] + b"\0\2IM", "7.3 format"),
    ],
)
def test_unreadable_files_are_refused(xlsa17, damage, message):
    (xlsa17 / "res101.mat").write_bytes(damage((xlsa17 / "res101.mat").read_bytes()))
    with pytest.raises(UserError, match=message):
        read_dataset(xlsa17)


@pytest.mark.parametrize(("name", "write"), [("AwA2", write_awa2), ("SUN", write_sun)])
def test_photos_take_their_split_and_the_attributes_they_lack(tmp_path, name, write):
    photos, lists = write(tmp_path / "photos"), write_xlsa17(tmp_path / "lists", name)
    alone, joined, features = read_dataset(photos), read_dataset(photos, lists), read_dataset(lists)
    assert (joined.images, joined.features) == (alone.images, None)
    assert class_of_each_photo(joined) == class_of_each_photo(alone)
    np.testing.assert_array_equal(joined.attributes, (features if name == "SUN" else alone).attributes)
    split = make_split(None, joined, 0, lists)
    assert {split.paths[row][-5:] for row in split.rows(Role.TEST_SEEN)} == {"4.jpg"}
    assert make_split("ss", joined, 0, lists).unseen.sum() == 2


def test_photos_on_one_side_only_are_noted(cub, xlsa17):
    whole = read_cub(cub)
    change_mat(xlsa17 / "res101.mat", image_files=lambda old: cells([f"{whole.paths[0]}.old", *whole.paths[1:]]))
    joined = read_dataset(cub, xlsa17)
    assert joined.paths == whole.paths[1:]
    np.testing.assert_array_equal(joined.boxes, whole.boxes[1:])
    assert [note.split(" and")[0] for note in joined.notes] == [
        "1 of 40 photos are not in xlsa17",
        "1 of 40 photos of xlsa17 are absent",
    ]


def test_lists_of_another_data_set_are_refused(cub, tmp_path):
    with pytest.raises(UserError, match="describes SUN, and the photos are of CUB"):
        read_dataset(cub, write_xlsa17(tmp_path / "SUN", "SUN"))


@pytest.mark.parametrize("names", [list("abcdefgh"), [f"{300 + at}.Thing" for at in range(8)], None])
@pytest.mark.parametrize("file", ["att_splits.mat", "sent_splits.mat"])
def test_another_data_set_in_this_form_keeps_its_own_lists(xlsa17, names, file):
    change_mat(xlsa17 / "res101.mat", image_files=lambda old: cells(["/home/maker/photos/one.jpg"] * len(old)))
    change_mat(xlsa17 / "att_splits.mat", allclasses_names=names and (lambda old: cells(names)))
    stored, rows = loadmat((xlsa17 / "att_splits.mat").rename(xlsa17 / file)), loadmat(xlsa17 / "res101.mat")
    dataset = read_dataset(xlsa17)
    split = make_split(None, dataset, 7)
    assert (dataset.name, dataset.classes) == ("own", names or [f"class {at}" for at in range(1, 9)])
    assert dataset.paths[:2] == ["one.jpg (row 1)", "one.jpg (row 2)"]
    assert dataset.labels.tolist() == (rows["labels"].ravel() - 1).tolist()
    np.testing.assert_array_equal(dataset.attributes, stored["att"].T)
    assert [(split.rows(Role(role)) + 1).tolist() for role in range(3)] == [stored[at].ravel().tolist() for at in LISTS]
    assert np.flatnonzero(split.unseen).tolist() == sorted(set(dataset.labels[split.rows(Role.TEST_UNSEEN)]))


def test_a_benchmarks_sentence_vectors_keep_its_name_and_splits(xlsa17):
    expected = read_dataset(xlsa17)
    (xlsa17 / "att_splits.mat").rename(xlsa17 / "sent_splits.mat")
    assert_same(read_dataset(xlsa17), expected)
    split = make_split(None, read_dataset(xlsa17), 0)
    assert (split.name, np.bincount(split.roles).tolist()) == ("ps", [24, 6, 10])


def test_own_lists_may_not_train_on_an_unseen_class(xlsa17):
    moved = loadmat(xlsa17 / "att_splits.mat")["test_unseen_loc"][0]
    change_mat(
        xlsa17 / "att_splits.mat",
        allclasses_names=lambda old: cells("abcdefgh"),
        trainval_loc=lambda old: np.append(old, moved),
        test_unseen_loc=lambda old: old[1:],
    )
    with pytest.raises(UserError, match="which other lists have as seen"):
        read_dataset(xlsa17)
