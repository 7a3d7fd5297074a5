"""What the release stored opens whole, gives the answers that it gave, and goes on where it stopped."""

import csv
import io
import json
import shlex
import shutil
import zipfile

import numpy as np
import pyarrow.parquet as pq
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import zslengine
from tests.downloads.imitation import CONTACT, Imitation
from tests.released.surface import (
    FIXTURES,
    ROOT,
    STORED,
    assert_holds,
    open_link,
    recorded,
    states,
    words_on,
    zsl,
    zsl_json,
)

ANSWERS = {name: recorded(name) for name in ("workspace-1", "format-1")}


def columns_of(text, **dialect):
    heading, *rows = csv.reader(io.StringIO(text), **dialect)
    return dict(zip(heading, map(list, zip(*rows, strict=True)), strict=True))


def answer_to(command, root):
    """What it prints or writes, as JSON. A table is its columns."""
    name, *words = shlex.split(command)
    text = zsl(name, *words).replace(str(root), ROOT)
    if name == "predictions":
        return {"table": columns_of(text)}
    if name == "export":
        table = pq.read_table(root / "out.parquet")
        return {
            "table": table.to_pydict(),
            "types": {field.name: str(field.type).removeprefix("large_") for field in table.schema},
            "metadata": columns_of((root / "out/metadata.tsv").read_text(), delimiter="\t"),
            "vectors": np.loadtxt(root / "out/vectors.tsv", delimiter="\t").tolist(),
        }
    if name == "runs":
        return {run["name"]: run for run in json.loads(text) if (root / "home/runs" / run["name"]).is_dir()}
    return json.loads(text) if "--json" in words else text


def use_format_1(home):
    shutil.rmtree(home)
    shutil.copytree(FIXTURES / "format-1/runs", home / "runs")


def curves_of(folder):
    return [json.loads(line) for line in (folder / "log.jsonl").read_text().splitlines()]


@pytest.fixture
def server(monkeypatch):
    with Imitation() as server:
        monkeypatch.setenv("ZSL_MIRROR", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.mark.parametrize("fixture", ANSWERS)
def test_commands_give_the_released_answers(fixture, stored, home):
    if fixture == "format-1":
        use_format_1(home)
    for command, released in ANSWERS[fixture].items():
        present = answer_to(command, stored)
        assert_holds(present, released, tolerance=1e-4, at=command)
        for key in {"table", "metadata"} & set(released if isinstance(released, dict) else ()):
            assert [column for column in present[key] if column in released[key]] == list(released[key]), command


def test_predictions_and_reports_are_written_to_files(stored):
    assert zsl("predictions", "shapes", "--csv", "out.csv") == "out.csv\n"
    written = (stored / "out.csv").read_bytes().decode()
    assert written.startswith("\ufeffphoto,role,label,predicted_among_unseen,predicted_among_all")
    assert_holds(columns_of(written[1:]), ANSWERS["workspace-1"]["predictions shapes"]["table"])
    assert zsl("export", "twins", "--html", "out.html", "--versus", "penalty-10-s0", "--photos") == "out.html\n"
    report = (stored / "out.html").read_text(encoding="utf-8")
    assert "penalty-10-s0" in report
    assert "data:image/" in report


def test_mean_teacher_resumes_to_the_released_result(stored, home):
    zsl("resume", "tuning")
    assert states()["tuning"] == "done"
    assert_holds(curves_of(home / "runs/tuning"), recorded("resumed")["curves"], tolerance=1e-3)


def test_mean_teacher_goes_on_from_the_checkpoint(stored, home):
    """Starting again would give the same curves, so this checkpoint is made to differ."""
    file = home / "runs/tuning/checkpoint.safetensors"
    with safe_open(file, "np") as checkpoint:
        facts = checkpoint.metadata()
    arrays = load_file(file)
    save_file(arrays | {"classifier": -arrays["classifier"]}, file, facts)
    zsl("resume", "tuning")
    for point, unbroken in zip(curves_of(home / "runs/tuning"), recorded("resumed")["curves"], strict=True):
        is_same = point["value"] == pytest.approx(unbroken["value"], rel=1e-3)
        assert is_same == (point["step"] <= 10), point


def test_a_job_killed_within_the_run_that_it_needs_resumes(stored):
    zsl("resume", "nesting")
    assert (states()["nesting"], states()["detector-ps-1"]) == ("done", "done")
    assert zslengine.load_run("nesting").settings["sparsity_weight"] == 0.1


def test_the_sweep_is_finished_by_resuming_its_last_run(stored):
    zsl("resume", "penalty-10-s1")
    sweep = zsl_json("sweeps", "penalty")
    assert_holds(sweep, recorded("resumed")["sweep"], tolerance=1e-4)
    assert isinstance(sweep["notes"][0], str)


def test_the_pack_is_imported_and_its_run_opens_without_the_method(home):
    assert zsl("import", STORED / "mine.zslrun", "--allow-backbone", "toy") == "mine\n"
    assert states()["finder"] == "done"
    assert_holds(zsl_json("evaluate", "mine"), ANSWERS["workspace-1"]["evaluate mine --json"])


def test_a_new_pack_has_the_files_of_the_released_one(stored):
    zsl("pack", "mine", "new.zslrun")
    with zipfile.ZipFile("new.zslrun") as present, zipfile.ZipFile("mine.zslrun") as released:
        assert set(present.namelist()) >= set(released.namelist())
        assert_holds(json.loads(present.read("pack.json")), json.loads(released.read("pack.json")))


def test_each_cache_is_found_and_cleared(stored):
    for kind in ("features", "teacher", "layouts"):
        assert zsl_json("cache")[kind] > 0
        assert zsl_json("cache", "--clear", kind)[kind] == 0


def test_the_app_shows_the_remembered_folders_and_the_stopped_download(stored):
    page = open_link("/train?own_data=true&aibe.semantics=text")
    fields = {field.label: field.value for field in (*page.text_input, *page.text_area)}
    remembered = {
        "Data folder": str(stored / "data/CUB_200_2011"),
        "Proposed Split lists": str(stored / "data/lists"),
        "Articles folder": str(stored / "home/downloads/articles"),
        "Your email address or web page": CONTACT,
        "Class list": str(stored / "data/CUB_200_2011/classes.txt"),
        "Article titles": "12=Rosy finch",
    }
    assert_holds(fields, remembered)
    assert "download was interrupted" in words_on(page)
    assert "8 of 8 classes have an article" in words_on(page)


def test_the_archive_goes_on_from_the_bytes_that_had_arrived(stored, home, server):
    server.files["xlsa17.zip"] = (stored / "data/xlsa17.zip").read_bytes()
    assert zsl("data", "xlsa17") == f"{home / 'downloads/xlsa17'}\n"
    assert [request["Range"] for request in server.file_requests] == ["bytes=65536-"]
    assert (home / "downloads/xlsa17/data/CUB/res101.mat").read_bytes() == b"0" * 70_000


def test_the_ledger_still_tells_titles_and_edits(stored, home, server):
    folder = home / "downloads/articles"
    ledger, edited = json.loads((folder / "sources.json").read_text()), (folder / "001.Red_Bird.txt").read_bytes()
    (folder / "012.Pink_Bird.txt").unlink()
    for title in ("Rosy finch", "Greenfinch", "Redpoll"):
        server.add_page(title)
    titles = ["--title", "1=Redpoll", "--title", "2=Greenfinch"]
    zsl("data", "articles", "--contact", CONTACT, "--classes", "data/CUB_200_2011/classes.txt", *titles)
    assert [request["titles"] for request in server.api_requests] == ["Greenfinch", "Rosy finch"]
    assert (folder / "001.Red_Bird.txt").read_bytes() == edited
    assert_holds(json.loads((folder / "sources.json").read_text())["003.Blue_Bird.txt"], ledger["003.Blue_Bird.txt"])
