"""A user's names reach every export as they were written, and never act on a terminal."""

import io
import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support.kept_runs import zsl_here
from tests.support.own_runs import own_run
from zslengine.analysis.embeddings.export import projector_files, to_parquet
from zslengine.analysis.embeddings.pairs import make_pair
from zslengine.analysis.results.mistakes import Confusion
from zslengine.analysis.results.predictions import predictions_table
from zslengine.cli.plain_output import plain_output
from zslengine.data.formats import read_dataset
from zslengine.data.splits import make_split
from zslengine.store.evaluation import read_evaluation

NAMES = ["A", "A+", "1.gull", "2.gull", "C", "C++", "red_fox", "काल"]


def write_named(folder, names):
    random = np.random.default_rng(0)
    folder.mkdir()
    np.savez(folder / "features.npz", features=random.normal(size=(5 * len(names), 6)), labels=np.repeat(names, 5))
    pd.DataFrame(random.uniform(size=(len(names), 4)), names).to_csv(folder / "attributes.csv")
    (folder / "unseen.txt").write_text("\n".join(names[:3]), encoding="utf-8")
    return folder


def test_every_export_has_the_names_as_written(tmp_path):
    run = own_run("aibe", write_named(tmp_path / "data", NAMES))
    projector = pd.read_csv(io.BytesIO(projector_files(run)["metadata.tsv"]), sep="\t")
    for names in (
        pd.read_parquet(io.BytesIO(to_parquet(run)))["class"],
        projector["class"],
        predictions_table(run)["label"],
        Confusion.of(read_evaluation(run), generalised=True).classes,
    ):
        assert set(names) == set(NAMES)
    assert set(make_pair(run).class_table()["Class"]) >= set(NAMES[:3])


@pytest.mark.parametrize(
    ("classes", "earlier"), [(["red_fox", "1.gull"], ["red fox", "gull"]), (["A", "A+"], ["A", "A+"])]
)
def test_an_earlier_run_keeps_its_names_unless_they_merge_classes(tmp_path, classes, earlier):
    split = make_split(None, read_dataset(write_named(tmp_path / "data", [*classes, "x", "y", "z"])), 0)
    assert set(split.names) == {*classes, "x", "y", "z"}
    assert set(replace(split, as_written=None).names) == {*earlier, "x", "y", "z"}


def test_a_control_character_is_spelt_out_in_the_terminal_and_stops_a_pack(tmp_path):
    folder = write_named(tmp_path / "data", ["red\x1b[2Jfox\x07\x9b", *NAMES[1:]])
    (folder / "unseen.txt").unlink()
    trained = zsl_here("train", "eszsl", "--data", folder, "--name", "mine")
    printed, packed = zsl_here("predictions", "mine"), zsl_here("pack", "mine", tmp_path / "mine.zslrun")
    refused = zsl_here("data", "check", tmp_path / "\x1b]0;title\x07")
    assert r"red\x1b[2Jfox\x07\x9b" in printed.stdout
    assert [result.returncode for result in (trained, printed, packed, refused)] == [0, 0, 1, 1]
    assert not set("\x1b\x07\x9b") & set(
        "".join(own.stdout + own.stderr for own in (trained, printed, packed, refused))
    )
    assert "has a control character. Rename that class" in packed.stderr
    assert not (tmp_path / "mine.zslrun").exists()


def test_a_progress_bar_may_redraw_its_line_and_a_name_may_not(capsys):
    with plain_output():
        print("a\rb\tc\r\n\u202e", end="")
        sys.stderr.write("\r50% of a\rb")
    assert capsys.readouterr() == ("a\\rb\tc\r\n\\u202e", "\r50% of a\\rb")


@pytest.mark.parametrize("change", [{"notes": ["a bell \x07"]}, {"settings": {"unknown": 1}}])
def test_whatever_else_the_importer_would_refuse_is_not_packed(tmp_path, change):
    run = own_run("eszsl", write_named(tmp_path / "data", NAMES))
    assert zsl_here("pack", run.name, tmp_path / "sound.zslrun").returncode == 0
    assert zsl_here("import", tmp_path / "sound.zslrun").returncode == 0
    (run.folder / "manifest.json").write_text(json.dumps(run.read_json("manifest") | change))
    assert "`zsl import` would refuse it" in zsl_here("pack", run.name, tmp_path / "odd.zslrun").stderr
    assert not (tmp_path / "odd.zslrun").exists()
