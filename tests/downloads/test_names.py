import pytest

from zslengine.core.errors import UserError
from zslengine.data.downloads.class_lists import read_class_list
from zslengine.data.downloads.titles import parse_titles, spellings

CLASSES = ["017.Cardinal", "073.Blue_Jay"]


@pytest.mark.parametrize(
    "text",
    [
        "17 017.Cardinal\n73 073.Blue_Jay\n",
        "\ufeff    17\t017.Cardinal\r\n\r\n    73\t073.Blue_Jay",
        "# Garden birds\n017.Cardinal\n073.Blue_Jay\n017.Cardinal\n",
        '17,"017.Cardinal"\n73,"073.Blue_Jay"\n',
    ],
)
def test_class_lists_are_read_with_or_without_ids(tmp_path, text):
    (tmp_path / "classes.txt").write_bytes(text.encode())
    assert read_class_list(tmp_path / "classes.txt") == CLASSES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "names no class"),
        ("id name\n1 Jay\n", "line 1: expected an id"),
        ("1 1\n2 1\n", "line 1: expected one class name"),
        ("Blue jay\n073.Blue_Jay\n", "line 2: .* with Blue jay"),
    ],
)
def test_a_bad_class_list_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "classes.txt").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_class_list(tmp_path / "classes.txt")


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("159.Black_and_white_Warbler", ["Black-and-white warbler", "Black-and-white Warbler"]),
        ("141.Artic_Tern", ["Arctic tern"]),
        ("access_road", ["Access road"]),
        ("Cape May warbler", ["Cape may warbler", "Cape May warbler"]),
    ],
)
def test_names_are_spelt_as_titles(name, titles):
    assert spellings(name) == titles


@pytest.mark.parametrize("spelling", ["73", "073.Blue_Jay", "blue jay "])
def test_a_title_names_its_class_in_any_spelling(spelling):
    assert parse_titles([f"{spelling}= Jay"], CLASSES) == {"073.Blue_Jay": "Jay"}


@pytest.mark.parametrize(
    ("assignment", "cause"), [("Cardinal", "one title"), ("Cardinal=A|B", "one title"), ("Crow=Crow", "not one of")]
)
def test_a_bad_title_is_refused(assignment, cause):
    with pytest.raises(UserError, match=cause):
        parse_titles([assignment], CLASSES)
