import json
import shutil

import numpy as np
import pytest

from zslengine.core.errors import UserError
from zslengine.jobs.summary import summarise
from zslengine.store.catalogue import built_in, create_numbered_run, create_run, detector_of, find_run, finished_runs
from zslengine.store.tables import read_features, write_features


@pytest.fixture
def copied(home):
    shutil.copytree(built_in("pzsc").folder, home / "runs" / "mine")
    return find_run("mine")


@pytest.mark.parametrize("name", ["", "..", "../out", "a/b", "a\\b", ".hidden", "-flag", "a b", "a\n", "x" * 65])
def test_a_name_cannot_leave_the_workspace(name):
    with pytest.raises(UserError, match="cannot name a run"):
        create_run(name)


def test_a_name_is_never_used_twice():
    assert [create_numbered_run("a").name for _ in range(2)] == ["a-1", "a-2"]
    for name in ("a-1", "cub-aibe"):
        with pytest.raises(UserError, match="exists already"):
            create_run(name)


def test_a_name_held_by_something_that_is_not_listed_says_where_that_is(copied):
    left_by_a_kill = create_run("left").folder
    with pytest.raises(UserError, match="holds no run") as refusal:
        create_run("LEFT")
    assert str(left_by_a_kill) in str(refusal.value)
    for listed in ("mine", "cub-aibe"):
        with pytest.raises(UserError, match=f"A run named {listed} exists"):
            create_run(listed)


def test_a_detector_is_found_by_content(copied):
    assert detector_of(copied) == built_in("detector")
    copied.write_json("manifest", copied.read_json("manifest") | {"built_on": "another"})
    with pytest.raises(UserError, match="needs the detector"):
        detector_of(find_run(str(copied.folder)))


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged manifest"), ("[]", "damaged manifest"), (json.dumps({"format": 99}), "newer")],
)
def test_an_unreadable_run_is_reported_and_hides_no_other(copied, content, message):
    (copied.folder / "manifest.json").write_text(content)
    assert summarise(copied)["state"] == "failed"
    assert message in summarise(copied)["error"]
    assert finished_runs("pzsc") == [built_in("pzsc")]


def test_the_log_has_each_step_once_and_no_line_still_being_written():
    run = create_run("a")
    point = {"curve": "loss", "series": "training", "step": 1, "value": 2}
    run.log(point | {"value": 3})  # before a resume, which repeats the step
    run.log(point)
    with (run.folder / "log.jsonl").open("a") as log:
        log.write('{"st')
    assert run.read_log() == [point]


def test_eight_bit_features_keep_their_values_and_their_zeros():
    run, table = create_run("a"), np.random.default_rng(0).normal(size=(5, 2, 32))
    table[0, 0] = 0
    write_features(run, parts=table)
    assert read_features(run, "parts") == pytest.approx(table, abs=0.02)
    assert not read_features(run, "parts")[0, 0].any()
