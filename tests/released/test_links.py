"""Each page's parameters still take effect, and its CSV files keep their names and columns."""

import csv
import json
import os
import shutil
from urllib.parse import urlencode

import pytest

from tests.released.surface import FIXTURES, assert_holds, open_link, recorded, words_on

WIDGETS = (
    "selectbox",
    "multiselect",
    "text_input",
    "text_area",
    "number_input",
    "toggle",
    "select_slider",
    "button_group",
)
RESULTS = "/results?runs=twins&runs=mine"
# What the fields hold, by label. No value is its field's default.
FIELDS = {
    "/?run=twins&versus=mine": {"Run": "twins", "Against": "mine"},
    "/?run=twins": {"Run": "twins"},
    "/photo?using=cub-aibe": {"Run": "cub-aibe"},
    "/describe?run=received&text=pink+wings&unseen=true": {
        "Run": "received",
        "Description": "pink wings",
        "Unseen species only": True,
    },
    "/parts?run=finder&species=Pink+Bird&part=leg&missing=Hidden&misses=true": {
        "Run": "finder",
        "Species": "Pink Bird",
        "Part": "leg",
        "Missing part": "Hidden",
        "Worst error first": True,
    },
    "/parts?run=finder&missing=Missed": {"Missing part": "Missed"},
    "/parts?run=finder&missing=Hidden+but+reported": {"Missing part": "Hidden but reported"},
    "/terms?species=Cardinal&only=Visual+terms&search=r&scale=Per+term&cluster=true&count=42&term=yellow&part=belly": {
        "Species": "Cardinal",
        "Only": "Visual terms",
        "Search terms": "r",
        "Scale": "Per term",
        "Cluster rows": True,
        "Terms shown": 42,
        "Term": "yellow",
        "Part": "belly",
    },
    "/terms?only=Colours&scale=Per+part&count=140": {"Only": "Colours", "Scale": "Per part", "Terms shown": 140},
    "/terms?only=Body+words&count=70": {"Only": "Body words", "Terms shown": 70},
    f"{RESULTS}&differing=false": {"Runs": ["twins", "mine"], "Only those that differ": False},
    f"{RESULTS}&view=Confusions&confused=mine&among=All+classes": {"Run": "mine", "Choosing among": "All classes"},
    f"{RESULTS}&view=Predictions&predicting=mine": {"Run": "mine"},
    "/train?job=twins&method=Mean+Teacher&preset=Paper's&name=mine2&seed=4&backbone=toy&device=cpu&processes=2": {
        "Run": "twins",
        "Method": "teacher",
        "Preset": "paper",
        "Name": "mine2",
        "Seed": 4,
        "Backbone": "toy",
        "Device": "cpu",
        "Processes": 2,
    },
    "/train?own_data=true&split=Proposed+Split&features=finder": {
        "Use a data folder": True,
        "Split": "ps",
        "Features": "finder",
    },
    "/train?split=Standard+Split&device=cuda": {"Split": "ss", "Device": "cuda"},
    "/train?split=SCS+split&device=mps": {"Split": "scs", "Device": "mps"},
    "/train?split=SCE+split": {"Split": "sce"},
    "/train?method=ridge&ridge-swept=penalty&ridge-penalty-values=1,2&seeds=5,6": {
        "Method": "ridge",
        "Sweep": "penalty",
        "Values": "1,2",
        "Seeds": "5,6",
    },
}
TABS = {
    "/parts?run=finder&": ["Detections beside annotations", "Accuracy per part"],
    "/terms?species=Cardinal&": ["Term by part", "Kept and suppressed", "Parts compared"],
    "/train?": ["Jobs", "Sweeps", "Import and caches", "Get data"],
    f"{RESULTS}&runs=shapes&predicting=shapes&": [
        "Side by side",
        "Curves",
        "Per class",
        "Confusions",
        "Predictions",
        "Published",
    ],
}
TAB_LINKS = {start + urlencode({"view": tab}): tab for start, tabs in TABS.items() for tab in tabs}
TOUR = {"gap": "/", "usa": "/", "parts": "/parts", "words": "/terms", "marks": "/photo", "describe": "/describe"}

pytestmark = pytest.mark.usefixtures("stored")


def fields_of(page):
    return {field.label: field for kind in WIDGETS for field in page.get(kind)}


def values_on(page):
    return {label: field.value for label, field in fields_of(page).items()}


def open_tab_of(page):
    (tabs,) = page.get("tab_container")
    return tabs.children[tabs.proto.tab_container.default_tab_index].label


def headings_of(page):
    files = {name: content for name, content in page.offered.items() if name.endswith(".csv")}
    texts = {name: (own() if callable(own) else own).decode("utf-8-sig") for name, own in files.items()}
    return {name: next(csv.reader(text.splitlines())) for name, text in texts.items()}


def assert_keeps_its_tables(page, link):
    present = headings_of(page)
    for file, released in recorded("tables").get(link, {}).items():
        assert [heading for heading in present[file] if heading in released] == released, file


@pytest.mark.parametrize("link", FIELDS)
def test_a_link_fills_the_fields(link):
    page = open_link(link)
    assert_holds(values_on(page), FIELDS[link])
    assert_keeps_its_tables(page, link)


@pytest.mark.parametrize("link", TAB_LINKS)
def test_a_link_opens_a_tab(link):
    page = open_link(link)
    assert open_tab_of(page) == TAB_LINKS[link]
    assert_keeps_its_tables(page, link)


@pytest.mark.parametrize("method", recorded("form"))
def test_a_link_chooses_a_method_and_gives_its_settings(method):
    title, choices = recorded("form")[method].values()
    settings = {key: str(value) for key, value in recorded("settings")[method].items()}
    query = {"method": title} | {f"{method}.{key}": value for key, value in settings.items()}
    page = open_link(f"/train?{urlencode(query)}")
    assert_holds(values_on(page), settings | {"Method": method})
    for key, released in choices.items():
        assert set(fields_of(page)[key].options) >= set(released), key


def test_a_link_chooses_a_benchmark():
    link = f"{RESULTS}&view=Published"
    released = recorded("benchmarks")
    field = fields_of(open_link(f"{link}&{urlencode({'benchmark': released[-1]})}"))["Data set and split"]
    assert field.value == released[-1]
    assert set(field.options) >= set(released)


def test_a_link_chooses_among_runs_and_sweeps_of_both_fixtures(home):
    for name in ("pzsc", "ridge-1-s0"):
        shutil.copytree(FIXTURES / "format-1/runs" / name, home / "runs" / name)
    assert values_on(open_link("/terms?run=pzsc"))["Run"] == "pzsc"
    for name in ("ridge", "penalty"):
        assert values_on(open_link(f"/train?view=Sweeps&sweep={name}"))["Sweep shown"] == name


def test_a_link_turns_the_gallerys_page():
    first, second = (words_on(open_link(f"/parts?run=finder{query}")) for query in ("", "&page=2"))
    assert first.count("keypoints found") + second.count("keypoints found") == 16


def test_a_link_unfolds_the_form_and_asks_for_slurm(stored, monkeypatch):
    (stored / "sbatch").touch(0o755)  # the choice is offered only where this is installed
    monkeypatch.setenv("PATH", str(stored), prepend=os.pathsep)
    page = open_link("/train?settings=true&where=true&slurm=true")
    assert {own.label for own in page.expander if own.proto.expanded} >= {"Settings and ablations", "Where to run"}
    assert values_on(page)["Submit to Slurm"] is True


@pytest.mark.parametrize("step", TOUR)
def test_a_link_opens_a_step_of_the_tour(step):
    assert "End" in [button.label for button in open_link(f"{TOUR[step]}?tour={step}").button]


def test_a_link_opens_a_photo_of_the_data_set_on_each_tab(home, cardinal):
    (home / "sources/data.json").write_text(json.dumps(str(cardinal.parents[2])))
    photo = f"{cardinal.parent.name}/{cardinal.name}"
    for tab in ("Field marks", "Why this species", "The paper's ranking", "Pick or crop"):
        page = open_link(f"/photo?{urlencode({'photo': photo, 'view': tab})}")
        assert open_tab_of(page) == tab
    grounding = json.loads(page.offered[f"{cardinal.stem}-grounding.json"])
    assert (grounding["file"], grounding["species"][0]["class"]) == (photo, "017.Cardinal")
