import os
import re
import shutil

import pytest

from tests.support.data_checks import assert_same, class_of_each_photo, named
from tests.support.own_data import own_attributes, own_classes, write_own_data
from tests.support.own_tables import add_unlabelled, attributes_by_class, write_classes
from tests.support.toy_formats import write_sun
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.dataset import OWN, UNLABELLED, name_key
from zslengine.data.downloads.class_lists import read_class_list
from zslengine.data.formats import read_dataset
from zslengine.data.species_lists import read_species_list

CLASSES = own_classes()


@pytest.fixture
def folder(tmp_path):
    return write_own_data(tmp_path / "mine", photos=2, articles=True, unseen=["green_square", "red_circle"])


def table_of(names):
    return "".join(f'"{name}",{at},1\n' for at, name in enumerate(names))


def test_the_layout_is_read_from_the_folder_or_its_parent(folder):
    add_unlabelled(folder)
    for given in (folder, folder.parent):
        dataset = read_dataset(given)
        assert (dataset.name, dataset.folder, dataset.images, dataset.notes) == (OWN, folder, folder, [])
    assert (dataset.classes, dataset.articles) == (CLASSES, folder / "articles")
    assert dataset.paths == [*(f"images/{name}/00{at}.jpg" for name in CLASSES for at in (0, 1)), "unlabelled/1.jpg"]
    assert dataset.labels.tolist() == [*(at // 2 for at in range(16)), UNLABELLED]
    assert dataset.attributes.tolist() == own_attributes(CLASSES).tolist()
    assert named(dataset, dataset.unseen) == {"green_square", "red_circle"}


def test_one_letter_classes_are_not_sun_and_sun_with_articles_is(tmp_path):
    letters = write_classes(tmp_path / "letters", "abc")
    assert (read_dataset(letters).name, read_dataset(letters).classes) == (OWN, ["a", "b", "c"])
    (write_sun(tmp_path / "SUN") / "articles").mkdir()
    assert read_dataset(tmp_path / "SUN").name == "SUN"


def test_a_folder_that_lacks_the_layout_is_told_it(tmp_path):
    (tmp_path / "cats").mkdir()
    with pytest.raises(UserError, match=r"not a data set\. Lay your own out as images/<class>/"):
        read_dataset(tmp_path)
    (tmp_path / "attributes.csv").write_text("cats,1\n")
    with pytest.raises(UserError, match=r"no photo in a class's folder\. Lay the data out as images/<class>/"):
        read_dataset(tmp_path)


def test_stray_files_are_ignored(folder):
    expected = read_dataset(folder)
    for place in (folder, folder / "images", folder / "images/red_circle", folder / "articles"):
        for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._000.jpg", "~$red_circle.txt", "__MACOSX/a/b.jpg"):
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (place / name).write_bytes(b"\0\5\26")
    assert_same(read_dataset(folder), expected)
    assert read_dataset(folder).notes == []


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("images/loose.jpg", "images/loose.jpg"),
        ("images/red_circle/000.NEF", "images/red_circle/000.NEF"),
        ("Traits.xlsx", "Traits.xlsx"),
        ("images/red_circle/clip.mov", "images/red_circle/clip.mov"),
        ("images/red_circle/no ending", "images/red_circle/no ending"),
        ("images/red_circle/two\nlines.raw", r"images/red_circle/two\nlines.raw"),
        ("unlabelled/list.csv", "unlabelled/list.csv"),
        ("articles/red_circle.docx", "articles/red_circle.docx"),
        ("test/1.jpg", "test"),
        ("attributes.xls", "attributes.xls"),
        ("unseen.txt.txt", "unseen.txt.txt"),
        ("features.npz", "features.npz"),
    ],
)
def test_whatever_else_is_left_out_has_a_note(folder, path, shown):
    expected = read_dataset(folder)
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).touch()
    dataset = read_dataset(folder)
    assert_same(dataset, expected)
    assert [shown in note for note in dataset.notes] == [True]


def test_other_spellings_of_the_layout_and_links_are_followed(folder, tmp_path):
    (folder / "images/red_circle").rename(tmp_path / "elsewhere")
    (folder / "images/red_circle").symlink_to(tmp_path / "elsewhere")
    (folder / "images").rename(folder / "Images")
    (folder / "Unlabeled/May").mkdir(parents=True)
    (folder / "Unlabeled/May/1.JPG").touch()
    (folder / "Unlabeled/May/loop").symlink_to(folder / "Unlabeled")
    dataset = read_dataset(folder)
    assert (len(dataset.paths), dataset.paths[-1], dataset.notes) == (17, "Unlabeled/May/1.JPG", [])
    assert all(dataset.file(row).is_file() for row in range(17))


def test_a_name_in_no_encoding_is_refused(folder):
    (folder / "images/red_circle" / os.fsdecode(b"caf\xe9.jpg")).touch()
    with pytest.raises(UserError, match=r"not valid UTF-8: images/red_circle/caf\\udce9"):
        read_dataset(folder)


def test_a_class_without_photos_is_kept_only_beside_unlabelled_ones(folder):
    for name in ("red_circle", "blue_square"):
        shutil.rmtree(folder / "images" / name)
    without = read_dataset(folder)
    assert (len(without.classes), named(without, without.unseen)) == (6, {"green_square"})
    assert without.notes[0].endswith("are left out: blue_square, red_circle.")
    add_unlabelled(folder)
    beside = read_dataset(folder)
    assert (beside.classes, named(beside, beside.unseen)) == (CLASSES, {"blue_square", "green_square", "red_circle"})
    assert beside.attributes.tolist() == own_attributes(CLASSES).tolist()


@pytest.mark.parametrize(
    "names",
    [("1.a", "2.a", "a"), ("C", "C#", "C++"), ("A", "A-", "a"), ("1.5 mm", "15 mm", "5 mm"), ("कल", "काल", "कील")],
)
def test_classes_with_like_names_stay_apart(tmp_path, names):
    write_classes(tmp_path, names, table_of(names))
    (tmp_path / "unseen.txt").write_text(names[1])
    (tmp_path / "articles").mkdir()
    for name in names:
        (tmp_path / "articles" / f"{name}.txt").write_text(f"About {name}")
    dataset = read_dataset(tmp_path)
    assert attributes_by_class(dataset) == {name: [at, 1] for at, name in enumerate(names)}
    assert (named(dataset, dataset.unseen), dataset.notes) == ({names[1]}, [])
    assert read_articles(dataset.articles, names) == [f"About {name}" for name in names]


@pytest.mark.parametrize(("photos", "written"), [("C", "C++"), ("1.a", "2.a"), ("15 mm", "1.5 mm"), ("कल", "काल")])
def test_a_class_never_takes_the_description_of_another(tmp_path, photos, written):
    write_classes(tmp_path, [photos, "other"], table_of([written, "other"]))
    with pytest.raises(UserError, match=re.escape(f"missing from attributes.csv: {photos}")):
        read_dataset(tmp_path)


def test_a_name_that_fits_two_classes_is_refused(tmp_path):
    write_classes(tmp_path, ["1.gull", "2.gull"], table_of(["gull", "2.gull"]))
    with pytest.raises(UserError, match=re.escape("row 1 ('gull' fits 1.gull and 2.gull)")):
        read_dataset(tmp_path)


def test_a_match_in_spite_of_a_number_or_punctuation_has_a_note(tmp_path):
    names = ["001.Black_footed_Albatross", "killer+whale", "Le_Contes_Sparrow"]
    dataset = read_dataset(
        write_classes(tmp_path, names, table_of(["Black-footed Albatross", "Killer whale", "Le Conte's Sparrow"]))
    )
    assert attributes_by_class(dataset) == {name: [at, 1] for at, name in enumerate(names)}
    assert "'Killer whale' is killer+whale" in dataset.notes[0]


def test_a_folder_named_on_a_mac_matches_and_its_twin_is_refused(tmp_path):
    dataset = read_dataset(write_classes(tmp_path, ["cafe\u0301", "猫"], table_of(["café", "猫"])))
    assert class_of_each_photo(dataset) == ["café", "猫"]
    assert dataset.file(0).exists()
    with pytest.raises(UserError, match="names that look the same"):
        read_dataset(write_classes(tmp_path, ["café"]))


@pytest.mark.parametrize(
    "content",
    [
        "Green Square\r\n\r\nRED_CIRCLE".encode("utf-8-sig"),
        "red_circle\ngreen_square\nred_circle\n".encode("utf-16"),
        b'# held out\n"red circle",,\n"green square",,\n',
        b"red_circle, green_square",
    ],
)
def test_the_unseen_list_as_people_save_it(folder, content):
    (folder / "unseen.txt").write_bytes(content)
    dataset = read_dataset(folder)
    assert named(dataset, dataset.unseen) == {"green_square", "red_circle"}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("unseen.txt", "red_circle\n\ngren_square", "not classes: line 3, gren_square (is it green_square?)"),
        ("unseen.txt", "\n", "names no class"),
        ("articles/red_circle.txt", " ", "red_circle.txt is empty"),
        ("articles/Red Circle.txt", "Another.", "twice in articles: red_circle (Red Circle.txt and red_circle.txt)"),
        ("articles/red_circle.txt", None, "missing from articles: red_circle"),
    ],
)
def test_faults_in_the_list_and_the_articles_are_refused(folder, file, content, message):
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(UserError, match=re.escape(message)):
        read_dataset(folder)


def test_image_lists_are_refused(folder):
    with pytest.raises(UserError, match="Leave out the image lists"):
        read_dataset(folder, split_lists=folder)


def test_photos_in_a_classs_subfolders_are_its_own(folder):
    (folder / "images/red_circle/May/day 1").mkdir(parents=True)
    (folder / "images/red_circle/May/day 1/1.NEF").touch()
    dataset = read_dataset(folder)
    assert class_of_each_photo(dataset)[dataset.paths.index("images/red_circle/May/day 1/1.NEF")] == "red_circle"
    assert dataset.notes == []


def test_identical_articles_have_a_note(folder):
    (folder / "articles/red_square.txt").write_text((folder / "articles/red_circle.txt").read_text() + "\n")
    (note,) = read_dataset(folder).notes
    assert note.endswith("identical, and cannot tell their classes apart: red_circle.txt and red_square.txt.")


@pytest.mark.parametrize("kept", ["articles", "articles/red_circle.txt"])
def test_descriptions_with_no_labels_are_pointed_to_guides(folder, tmp_path, kept):
    (only := tmp_path / "only").mkdir()
    shutil.move(folder / kept, only)
    with pytest.raises(UserError, match="make a guide"):
        read_dataset(only)
    add_unlabelled(only)
    with pytest.raises(UserError, match="make a guide"):
        read_dataset(only)


@pytest.mark.parametrize("names", [("कल", "काल", "किल"), ("นก", "นัก", "นึก")])
def test_names_that_differ_by_a_vowel_sign_have_keys_of_their_own(names):
    assert len(set(map(name_key, names))) == 3
    assert name_key("001.Rüppell's_Vulture") == name_key("ru\u0308ppells vulture") == "rüppellsvulture"


def test_a_list_may_have_no_break_spaces_and_trailing_commas(folder):
    (folder / "unseen.txt").write_text("green\u00a0square,\n\u00a0red circle ,\n,\n", encoding="utf-8")
    dataset = read_dataset(folder)
    assert named(dataset, dataset.unseen) == {"green_square", "red_circle"}
    assert read_class_list(folder / "unseen.txt") == ["green square", "red circle"]
    listed = read_species_list(folder / "unseen.txt").species
    assert [species.name.casefold() for species in listed] == ["green square", "red circle"]
