import json
import shutil

import pytest

import zslengine
from tests.downloads.imitation import CONTACT, Imitation
from tests.support.guides import BIRDS, DESCRIPTIONS, write_empty_photo, zsl_here
from zslengine.core.sources import remembered_source
from zslengine.data.downloads import wikipedia
from zslengine.store.guides.catalogue import guide_names, open_guide


def shown(name):
    return json.loads(zsl_here("guide", "show", name, "--json").stdout)


def test_whatever_is_left_out_is_listed(grounder, texts, examples, tmp_path):
    (listed := tmp_path / "list.txt").write_text("Redbird\nBluebird\ngull sp.\nredbird\nWren\n")
    (texts / "Wren.txt").write_text(" ")
    write_empty_photo(examples / "Redbird/empty.png")
    result = zsl_here("guide", "add", "garden", "--list", listed, "--articles", texts, "--photos", examples)
    assert result.returncode == 0, result.stderr
    for entry in ("gull sp.", "redbird", "Wren.txt is empty", "Goldbird.txt: not on", "Goldbird: not on", "empty.png"):
        assert entry in result.stderr
    assert [(own["name"], own["evidence"], own["photos"]) for own in shown("garden")["species"]] == [
        ("Redbird", ["descriptions", "names", "photos"], 3),
        ("Bluebird", ["descriptions", "names", "photos"], 3),
        ("Wren", ["names"], 0),
    ]


def test_a_guide_keeps_features_once_and_no_photo_or_path(garden, examples, home):
    assert zsl_here("guide", "add", "garden", "--photos", examples).returncode == 0
    assert [own["photos"] for own in shown("garden")["species"]] == [3, 3, 3]
    content = (home / "guides/garden.zslguide").read_bytes()
    assert b"PNG" not in content
    assert b".png" not in content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to add"),
        (["--describe", "red wings"], "Give one --species"),
        (["--species", "A", "--describe", "red wings", "--describe", "blue tail"], "at most one --describe"),
        (["--species", "A", "--species", "B"], "Give one --species"),
        (["--species", "A", "--describe", "It migrates."], "nothing visual"),
        (["--species", "A", "--fetch-articles"], "--contact"),
        (["--species", "A", "--articles", "absent"], "not a folder"),
        (["--species", "A", "--photos", "absent"], "not a folder"),
    ],
)
def test_a_refused_addition_makes_no_guide(arguments, message):
    result = zsl_here("guide", "add", "mine", *arguments)
    assert (result.returncode, message in result.stderr, guide_names()) == (1, True, ["cub"])


def test_a_guide_is_copied_edited_packed_removed_and_imported(garden, tmp_path):
    for command in (
        ["copy", "garden", "park"],
        ["edit", "park", "Redbird", "--name", "Cardinal", "--forget-photos"],
        ["remove", "park", "--species", "Goldbird"],
        ["pack", "park", tmp_path / "park.zslguide"],
        ["remove", "park", "--yes"],
        ["import", tmp_path / "park.zslguide", "--name", "theirs"],
    ):
        assert (result := zsl_here("guide", *command)).returncode == 0, result.stderr
    listed = json.loads(zsl_here("guide", "list", "--json").stdout)
    assert [(own["name"], own["species"]) for own in listed] == [("cub", 200), ("garden", 3), ("theirs", 2)]
    assert [(own["name"], own["photos"]) for own in shown("theirs")["species"]] == [("Bluebird", 3), ("Cardinal", 0)]


def test_articles_are_fetched_only_when_asked_and_only_where_lacking(monkeypatch):
    monkeypatch.setattr(wikipedia, "SECONDS_BETWEEN_REQUESTS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Imitation() as server:
        monkeypatch.setenv("ZSL_MIRROR", server.url)
        server.add_page("Blue jay")
        zslengine.add_to_guide("mine", names=["Blue Jay"], species="Redbird", describe=DESCRIPTIONS["Redbird"])
        assert not server.api_requests
        assert zsl_here("guide", "add", "mine", "--fetch-articles", "--contact", CONTACT).returncode == 0
        assert remembered_source("articles") is None
        result = zsl_here("guide", "add", "mine", "--species", "Snark", "--fetch-articles", "--contact", CONTACT)
        texts = [server.pages["Blue jay"]["extract"], DESCRIPTIONS["Redbird"], ""]
    assert [own.description for own in open_guide("mine").species] == texts
    assert "Needs a look: Snark" in result.stderr


def test_python_makes_a_guide_and_sorts_by_it(grounder, examples, trip):
    guide = zslengine.add_to_guide("mine", names=[*BIRDS, "duck sp."], photos=examples)
    assert (len(guide.left_out), guide.species) == (1, zslengine.load_guide("mine").species)
    rows = zslengine.sort(trip / "Goldbird", guide=guide, use=["photos"])
    assert {(row["species"], row["error"]) for row in rows} == {("Goldbird", None)}


def test_a_guides_species_reach_the_whole_grounding(cardinal, texts, tiny_model, tmp_path):
    (folder := tmp_path / "photos" / "deep").mkdir(parents=True)
    shutil.copy(cardinal, folder / "a.jpg")
    zslengine.add_to_guide("mine", articles=texts, model=tiny_model)
    describing = ["--describe", "red crest", "--describe", "blue wings"]
    result = zsl_here("ground", folder.parent, "--guide", "mine", "--use", "descriptions", "--json", *describing)
    found = json.loads(result.stdout)
    assert (found["file"], found["guide"], found["named_by"]) == (str(folder / "a.jpg"), "mine", ["descriptions"])
    assert found["species"][0]["name"] == found["why"]["class"] == "Redbird"
    assert sum(own["score"] for own in found["species"]) + found["unlisted"] == pytest.approx(1, abs=1e-3)
    shares = found["why"]["contributions"]
    assert sum(shares.values()) == pytest.approx(found["why"]["difference"], abs=1e-4)
    assert sum(shares.values()) - shares["remainder"] > shares["remainder"]
    assert "red crest" in [own["phrase"] for own in found["phrases"]]
    assert [own["text"] for own in found["descriptions"]] == ["red crest", "blue wings"]

    with_names = zslengine.ground(cardinal, guide="mine")
    assert list(with_names["evidence"]) == ["descriptions", "names"]
    assert "name" in with_names["why"]["contributions"]
    zslengine.add_to_guide("one", species="Mine", photos=folder, model="none")
    alone = zslengine.ground(cardinal, guide="one")
    assert (alone["status"], alone["why"], alone["named_by"]) == ("named", None, ["photos"])
    assert "names species itself" in zsl_here("ground", cardinal, "--guide", "one", "--run", "cub-aibe").stderr
