import shutil

import numpy as np
import pytest
from scipy.io import loadmat

from tests.support.data_checks import SAVED_AS, assert_same, class_of_each_photo, named
from tests.support.toy_formats import write_nabirds
from zslengine.birds.anatomy import ANATOMIES
from zslengine.core.errors import UserError
from zslengine.data.benchmarks.classes import NABIRDS_GROUPS
from zslengine.data.dataset import class_number
from zslengine.data.formats import read_dataset
from zslengine.data.splits import make_split
from zslengine.data.text_files import read_names


@pytest.fixture
def nabirds(tmp_path):
    return write_nabirds(tmp_path / "nabirds")


@pytest.fixture(scope="module")
def parents(real_data):
    return dict(np.loadtxt(real_data / "nabirds/hierarchy.txt", int).tolist())


@pytest.fixture(scope="module")
def real(real_data, parents, tmp_path_factory):
    """The real hierarchy, with one generated photo a leaf."""
    root = tmp_path_factory.mktemp("nabirds")
    for table in ("classes.txt", "hierarchy.txt"):
        shutil.copyfile(real_data / "nabirds" / table, root / table)
    return read_dataset(write_nabirds(root, sorted(set(parents) - set(parents.values()))))


def test_real_leaves_merge_into_species(real, real_data, parents):
    assert (len(real.paths), len(real.classes), real.notes) == (555, 404, [])
    assert sum(name.endswith(".American_Kestrel") for name in class_of_each_photo(real)) == 2
    groups = [parents[parents[int(path[:4])]] for path in real.paths]
    assert groups == [NABIRDS_GROUPS[label] for label in real.labels]
    assert tuple(read_names(real_data / "nabirds/parts/parts.txt").values()) == ANATOMIES["NABirds"].keypoints


@pytest.mark.parametrize(("name", "file"), [("scs", "easy"), ("sce", "hard")])
def test_splits_have_the_published_ids(real, real_data, name, file):
    split = make_split(name, real, 0)
    published = loadmat(real_data / f"splits/text/train_test_split_NABird_{file}.mat")["test_cid"].ravel()
    assert set(map(class_number, named(split, split.unseen))) == set(published)
    np.testing.assert_array_equal(split.folds.sum(axis=0), ~split.unseen)
    assert "not confirmed" in split.notes[0]


def test_sce_and_its_folds_hold_whole_super_categories_and_scs_none(real):
    groups, easy = np.array(NABIRDS_GROUPS), make_split("scs", real, 0)
    hard = make_split("sce", easy, 0)
    for held_out in (hard.unseen, *hard.folds):
        assert not set(groups[held_out]) & set(groups[~held_out])
    assert set(groups[easy.unseen]) <= set(groups[~easy.unseen])


def test_each_photo_has_its_own_annotations(nabirds):
    dataset = read_dataset(nabirds)
    assert dataset.photographers == [f"Zoë {path[:4]}" for path in dataset.paths]
    assert class_of_each_photo(dataset) == [
        f"{n:03}.Bird_{n}" for n in (max(int(path[1:4]), 1) for path in dataset.paths)
    ]
    assert dataset.boxes[0].tolist() == [10, 12, 55, 42]
    assert dataset.keypoints[0, :, 0].tolist() == list(range(12, 56, 4))


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(nabirds, form):
    expected = read_dataset(nabirds)
    for table in nabirds.rglob("*.txt"):
        table.write_bytes(SAVED_AS[form](table.read_text(encoding="utf-8")))
    assert_same(read_dataset(nabirds), expected)


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("hierarchy.txt", lambda text: text.replace("\n1000 2\n", "\n"), "gives class 1000 no parent"),
        ("hierarchy.txt", lambda text: text + "1000 3\n", "class 1000 already has another parent"),
        ("hierarchy.txt", lambda text: text.replace("\n1000 2\n", "\n1000 1\n"), "405 species, not 404"),
        ("image_class_labels.txt", lambda text: text.replace(" 1000\n", " 2\n"), "class 2, which is not"),
        ("bounding_boxes.txt", lambda text: text.split("\n", 1)[1], r"lacks lines for photo \w{8}-\w{4}-"),
    ],
)
def test_a_faulty_table_is_named_with_the_cause(nabirds, table, change, message):
    (nabirds / table).write_text(change((nabirds / table).read_text()))
    with pytest.raises(UserError, match=message) as refusal:
        read_dataset(nabirds)
    assert table in str(refusal.value)
