import pytest

from tests.support.toy_data import CLASSES
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.benchmarks.cub import read_cub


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


@pytest.mark.parametrize("text", ["Ü++", "About aaa猫.", "Its coding: cp1252, café"])
def test_a_few_words_of_utf8_are_not_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "cat.txt").write_bytes(text.encode())
    assert read_articles(tmp_path, ["cat"]) == [text]


def test_one_article_never_serves_two_classes(tmp_path):
    (tmp_path / "C.txt").write_text("A language.")
    with pytest.raises(UserError, match=r"no article for C\+\+\."):
        read_articles(tmp_path, ["C", "C++"])
    with pytest.raises(UserError, match=r"could describe 1\.C or 2\.C"):
        read_articles(tmp_path, ["1.C", "2.C"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.unlink(), "no article for 001.Red_Bird"),
        (lambda file: file.write_text(" \n"), "is empty"),
        (lambda file: file.write_bytes(b"PK\3\4\24\0\6\0word/document.xml"), "not a text file"),
        (lambda file: file.with_name("red bird.txt").write_text("Another."), "both describe"),
    ],
)
def test_missing_empty_and_doubled_articles_are_refused(articles, change, message):
    change(articles / f"{CLASSES[0]}.txt")
    with pytest.raises(UserError, match=message):
        read_articles(articles, CLASSES)
