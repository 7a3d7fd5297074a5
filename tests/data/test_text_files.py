import pytest

from zslengine.core.errors import UserError
from zslengine.data.text_files import read_text

WESTERN = ["", "é", "Ü++", "Rüppell\u2019s Vulture", "Mésange\r", "5 €", '<?xml encoding="koi8-r"?>café']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
def test_a_few_words_read_back(tmp_path, caplog, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt") == text
    assert not caplog.records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["é", "猫", "नीलकंठ"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(f"\ufeff{text}".encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\x81\x8d\x8f", "Robin".encode("utf-16-le"), "スズメ、雀".encode("shift-jis")],
)
def test_other_bytes_are_refused(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"a\.txt is not a text file\. Save it as UTF-8"):
        read_text(tmp_path / "a.txt")


@pytest.mark.parametrize(("text", "encoding"), [("зебра,1\nкит,0", "cp1251"), ("αλεπού", "cp1253"), ("斑马,1", "gbk")])
def test_another_script_in_its_old_encoding_is_not_read_as_accents(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(UserError, match="Save it as UTF-8"):
        read_text(tmp_path / "a.txt")
