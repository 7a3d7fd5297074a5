import pytest

from tests.support.toy_data import CLASSES
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.cub import read_cub


@pytest.mark.parametrize("folder", ["cased", "tokenised"])
def test_real_articles_are_matched_and_decoded(real_data, folder):
    classes = read_cub(real_data / "cub-crops").classes
    files = sorted((real_data / "wikipedia" / folder).iterdir(), key=lambda file: int(file.name.split(".")[0]))
    assert read_articles(real_data / "wikipedia" / folder, classes) == [file.read_bytes().decode() for file in files]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["1.Red_Bird.txt", "red bird.TXT", "Red-Bird.txt"])
def test_articles_as_people_save_them(articles, name, encoding):
    expected = read_articles(articles, CLASSES)
    (articles / f"{CLASSES[0]}.txt").unlink()
    (articles / name).write_text(expected[0], encoding=encoding)
    (articles / f"._{name}").write_bytes(b"\0\5\26")
    assert read_articles(articles, CLASSES) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.unlink(), "no article for 001.Red_Bird"),
        (lambda file: file.write_text(" \n"), "is empty"),
        (lambda file: file.with_name("red bird.txt").write_text("Another."), "both describe"),
    ],
)
def test_missing_empty_and_doubled_articles_are_refused(articles, change, message):
    change(articles / f"{CLASSES[0]}.txt")
    with pytest.raises(UserError, match=message):
        read_articles(articles, CLASSES)
