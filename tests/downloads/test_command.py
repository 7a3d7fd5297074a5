import sys
from types import SimpleNamespace

import pytest

from tests.downloads.imitation import CONTACT, xlsa17_zip
from zslengine.cli.main import main
from zslengine.data.downloads.titles import spellings
from zslengine.pipelines import downloads


@pytest.fixture
def zsl_data(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["zsl", "data", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exit_.value.code or 0, out=out.splitlines(), err=err)

    return run


def test_an_archive_lands_in_the_workspace_after_its_terms_and_progress(server, home, zsl_data):
    server.files["xlsa17.zip"] = xlsa17_zip()
    result = zsl_data("xlsa17")
    assert (result.status, result.out) == (0, [str(home / "downloads" / "xlsa17")])
    assert result.err.index("its own terms") < result.err.index("Downloading xlsa17.zip")


def test_missing_articles_fail_the_command_until_they_have_titles(server, tmp_path, into, zsl_data):
    server.add_page("Blue jay")
    (tmp_path / "classes.txt").write_text("1 Jaybird\n")
    command = ["articles", "--contact", CONTACT, "--classes", tmp_path / "classes.txt", "--into", into]
    result = zsl_data(*command)
    assert result.status == 1
    assert result.out[1:] == ['missing    Jaybird: There is no article "Jaybird".']
    assert "--title" in result.err.splitlines()[-1]
    result = zsl_data(*command, "--title", "Jaybird=Blue jay")
    assert (result.status, result.out) == (0, [str(into / "articles")])


def test_the_classes_are_cubs_by_default(server, zsl_data, monkeypatch):
    monkeypatch.setattr(downloads, "read_split", lambda _: SimpleNamespace(classes=["141.Artic_Tern"]))
    server.add_page(*spellings("141.Artic_Tern"))
    assert "1 of 1 classes have an article." in zsl_data("articles", "--contact", CONTACT).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["articles"], "--contact"), (["cub", "--mirror", "nowhere"], "not a web address"), (["cub"], "status 404")],
)
def test_a_refusal_ends_in_one_line(zsl_data, arguments, cause):
    result = zsl_data(*arguments)
    assert result.status != 0
    assert cause in result.err.splitlines()[-1]
