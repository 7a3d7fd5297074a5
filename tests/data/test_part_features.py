import shutil

import numpy as np
import pytest
from scipy.io import loadmat, savemat
from scipy.sparse import csc_array

from tests.support.toy_formats import NUMBERS, change_mat, write_part_features
from zslengine.core.errors import UserError
from zslengine.data.formats import read_dataset
from zslengine.data.splits import make_split


@pytest.fixture
def features(tmp_path):
    return write_part_features(tmp_path / "CUB2011")


@pytest.mark.parametrize("split", ["scs", "sce"])
@pytest.mark.parametrize(("name", "parts"), [("CUB", 7), ("NABirds", 6)])
def test_both_layouts_give_each_class_the_same_features(tmp_path, name, parts, split):
    pfc, cnn = (
        read_dataset(write_part_features(tmp_path / layout, name, layout), split=split) for layout in ("pfc", "cnn")
    )
    assert (pfc.name, pfc.features.shape, pfc.classes) == (name, (40, parts, 4), cnn.classes)
    for label in range(8):
        np.testing.assert_array_equal(pfc.features[pfc.labels == label], cnn.features[cnn.labels == label])
    assert make_split(None, pfc, 0).name == split


def test_parts_are_consecutive_columns_of_the_splits_own_file(features):
    stored = loadmat(features / "pfc_feat_train_hard.mat")["pfc_feat"]
    np.testing.assert_allclose(read_dataset(features, split="sce").features[0, 1], stored[0, 4:8], rtol=1e-6)


def test_term_weights_follow_the_classes_even_if_sparse(features):
    stored = loadmat(features / "20D_TFIDF.mat")["PredicateMatrix"]
    change_mat(features / "20D_TFIDF.mat", PredicateMatrix=csc_array)
    (features / "20D_TFIDF_term.mat").touch()
    np.testing.assert_allclose(read_dataset(features).text.weights, stored[np.array(NUMBERS["CUB"]) - 1], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "tables", "first"),
    [
        ("CUB", "cub-crops/CUB_200_2011", "001.Black_footed_Albatross"),
        ("NABirds", "nabirds", "001.Black-bellied_Plover"),
    ],
)
def test_real_class_lists_and_split_files(real_data, tmp_path, name, tables, first):
    folder = write_part_features(tmp_path / name, name)
    splits = [file for file in (real_data / "splits/text").iterdir() if ("NABird" in file.name) == (name != "CUB")]
    for file in [*(real_data / tables).glob("[ch]*.txt"), *splits]:
        shutil.copyfile(file, folder / file.name)
    for split in ("scs", "sce"):
        assert read_dataset(folder, split=split).classes[0] == first
    for file in splits:  # the pfc files follow the order of these ids, which the reader takes to be ascending
        assert all((np.diff(loadmat(file)[side].astype(int)) > 0).all() for side in ("train_cid", "test_cid"))


def test_features_never_serve_the_other_split(features):
    with pytest.raises(UserError, match=r"no split 'sce' of this CUB data\. Choose from scs"):
        make_split("sce", read_dataset(features), 0)
    with pytest.raises(UserError, match="no features for the split 'ps'"):
        read_dataset(features, split="ps")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda folder: (folder / "image_class_labels.mat").unlink(), "pkl files are not opened"),
        (lambda folder: (folder / "pfc_feat_test.mat").unlink(), "pfc_feat_test.mat is missing"),
        (lambda folder: (folder / "other_TFIDF.mat").touch(), "Keep one"),
        (lambda folder: change_mat(folder / "pfc_feat_test.mat", pfc_feat=lambda old: old[1:]), "should be 10"),
        (lambda folder: change_mat(folder / "pfc_feat_test.mat", pfc_feat=lambda old: old[:, 1:]), "not 7 equal parts"),
        (
            lambda folder: savemat(folder / "train_test_split_easy.mat", {"train_cid": [1, 2], "test_cid": [1, 4]}),
            "001.Class_1 both seen and unseen",
        ),
        (
            lambda folder: savemat(folder / "train_test_split_easy.mat", {"train_cid": [2], "test_cid": [1, 4]}),
            "differs from the SCS split in 006.Class_6",
        ),
    ],
)
def test_faulty_files_are_refused(features, change, message):
    change(features)
    with pytest.raises(UserError, match=message):
        read_dataset(features)
