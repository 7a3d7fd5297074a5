import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import zsl, zsl_json
from zslengine.birds.anatomy import ANATOMIES
from zslengine.store.catalogue import built_in

FIGURES = {"zsl", "seen", "unseen", "h", "ausuc"}


def test_runs_lists_the_built_in_ones():
    runs = {run["name"]: run for run in zsl_json("runs")}
    assert {(run["split"], run["state"]) for run in runs.values()} == {("ps", "done")}
    assert {run["method"] for run in runs.values()} == {
        "aibe",
        "pzsc",
        "detector",
        "locator",
        "marks",
        "transport",
        "phrases",
        "reader",
    }
    assert set(runs["cub-aibe"]["metrics"]["without_usa"]) >= FIGURES
    assert f"{runs['cub-aibe']['metrics']['zsl']:.1f}" in zsl("runs").stdout


def test_evaluate_takes_a_name_or_a_path():
    figures = zsl_json("evaluate", "cub-pzsc")
    assert figures == zsl_json("evaluate", built_in("pzsc").folder)
    assert figures["h"] == pytest.approx(2 / (1 / figures["seen"] + 1 / figures["unseen"]))
    assert {zsl_json("evaluate", "cub-detector")[key] for key in FIGURES} == {None}


def test_ground_prints_a_line_a_photo_and_goes_on_past_a_bad_one(cardinal, real_data, tmp_path):
    odd = tmp_path / os.fsdecode(b'[b]*r\xc3\xb8d* "$x"\n\xff.png')
    shutil.copy(cardinal, odd)
    (tmp_path / "torn.jpg").write_bytes(cardinal.read_bytes()[:2000])
    files = [tmp_path / "torn.jpg", odd, tmp_path / "absent.jpg", real_data / "not-birds/n02088364_beagle.jpg"]
    result = zsl("ground", *files, "--json")
    torn, bird, absent, dog = lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert [line["file"] for line in lines] == list(map(str, files))
    assert set(torn) == set(absent) == {"file", "error"}
    assert (dog["bird"], dog["keypoints"], dog["parts"], dog["species"]) == (None, {}, {}, [])

    assert (tuple(bird["keypoints"]), tuple(bird["parts"])) == (ANATOMIES["CUB"].keypoints, ANATOMIES["CUB"].parts)
    assert bird["species"][0] == {
        "class": "017.Cardinal",
        "name": "Cardinal",
        "score": pytest.approx(1, abs=0.2),
        "seen": True,
    }
    for ranking in (bird["species"], bird["parts"]["head"]["terms"]):
        scores = [entry["score"] for entry in ranking]
        assert scores == sorted(scores, reverse=True)
        assert len(scores) == 5
    x0, y0, x1, y1 = bird["parts"]["head"]["box"]
    assert x0 < bird["keypoints"]["beak"][0] < x1 <= bird["size"][0]
    assert y0 < bird["keypoints"]["beak"][1] < y1 <= bird["size"][1]


def test_without_the_backbone_the_message_says_how_to_supply_it(cub, home, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    result = zsl("ground", next(cub.rglob("*.jpg")), env=offline)
    assert result.returncode == 1
    assert result.stderr.endswith(f"into {home / 'backbones' / 'facebook--dinov2-small'}\n")


def test_ground_in_words_with_a_description_and_a_picture(cardinal, tmp_path):
    result = zsl("ground", cardinal, "--describe", "red bill, black throat", "--picture", tmp_path / "marks.png")
    assert "cone-shaped bill" in result.stdout
    assert re.search(r"your description ranks \d of 201", result.stdout)
    assert (tmp_path / "marks.png").read_bytes().startswith(b"\x89PNG")


def test_describe_ranks_photos_with_no_data_on_disk():
    answer = json.loads(zsl("describe", "An all-blue bird.", "--count", "3", "--json").stdout)
    assert answer["species"][0]["name"] in ("Indigo Bunting", "Blue Grosbeak")
    assert [set(photo) for photo in answer["photos"]] == [{"path", "class", "name", "score", "seen"}] * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train nonsense", "no method 'nonsense'"),
        ("train aibe --data nowhere", "nowhere"),
        ("train aibe --split xyz", "no split 'xyz'"),
        ("train aibe --seed many", "--seed"),
        ("train aibe --seed -1", "seed cannot be -1"),
        ("train aibe --set semantics=attributes", "Attributes come from a data folder"),
        ("train aibe --name cub-aibe", "exists already"),
        ("train aibe --features cub-pzsc", "not a detector"),
        ("train aibe --preset paper", "not timm/resnet101"),
        ("train eszsl --preset paper", "no paper preset"),
        ("train pzsc --set boxes=annotated", "needs photos"),
        ("train teacher", "needs photos"),
        ("train pzsc --split scs", "learned from the seen classes of ps"),
        ("train pzsc --articles nowhere", "not a folder"),
        ("train detector", "needs photos"),
        ("train marks", "needs photos"),
        ("describe migratory", "nothing visual"),
        ("describe red-breasted --run cub-aibe", "Choose one of reader, phrases"),
        ("ground a.jpg --box 0 0 nan 9", "finite"),
        ("ground a.jpg --picture a.jpg", "new file"),
        ("evaluate nothing", "no run named 'nothing'"),
        ("cancel cub-aibe", "neither queued nor running"),
        ("app --host nonsense", "not an address of this machine"),
        ("app --data nowhere", "nowhere"),
        ("runs --nonsense", "--nonsense"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    result = zsl(*arguments.split())
    assert result.returncode != 0
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert cause in result.stderr


def test_listing_runs_imports_nothing_heavy():
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "zslengine", "runs"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in trace.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "umap", "sklearn", "streamlit"}
