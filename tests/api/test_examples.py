"""The examples of docs/python.md, run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import zslengine
from tests.support.commands import zsl, zsl_json
from zslengine.analysis.results.predictions import predictions_table
from zslengine.core.workspace import workspace
from zslengine.store.run import RunFolder

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
LOAD, GROUND, GUIDE, TRAIN, METHOD = re.findall(r"(?s)```python\n(.*?)```", PAGE)
(COMMAND,) = re.findall(r"(?s)```sh\n(.*?)```", PAGE)


def run_example(code):
    names = {}
    exec(code, names)
    return names


def accuracy_of_predictions(name):
    unseen = predictions_table(RunFolder(workspace() / "runs" / name)).query("role == 'unseen test'")
    assert unseen["predicted_among_unseen"].nunique() > 1
    return 100 * (unseen["predicted_among_unseen"] == unseen["label"]).groupby(unseen["label"]).mean().mean()


def test_the_page_lists_every_public_name():
    assert set(re.findall(r"(?m)^\| `(\w+)", PAGE.split("##")[0])) == set(zslengine.__all__)
    assert all(getattr(zslengine, name).__name__ == name for name in zslengine.__all__)


def test_loading_a_run_gives_the_commands_figures_without_torch():
    code = LOAD + "import sys; assert 'torch' not in sys.modules"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    figures = zsl_json("evaluate", "cub-aibe")
    assert printed == f"USA adds {figures['zsl'] - figures['without_usa']['zsl']:.1f} points\n"


def test_grounding_takes_a_path_or_bytes(cardinal, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(cardinal, "bird.jpg")
    grounding = run_example(GROUND)["grounding"]
    assert capsys.readouterr().out.startswith("Cardinal\n")
    assert zslengine.ground(cardinal.read_bytes(), runs=[zslengine.load_run("cub-marks")]) == grounding


def test_a_guide_of_two_descriptions_names_the_bird(cardinal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(cardinal, "bird.jpg")
    guide = run_example(GUIDE)["guide"]
    assert zslengine.ground("bird.jpg", guide=guide, use=["descriptions"])["species"][0]["name"] == "Cardinal"


def test_training_makes_an_ordinary_run():
    run = run_example(TRAIN)["run"]
    assert (run.name, run.method, run.split, run.settings["semantic_weight"]) == ("first", "eszsl", "ps", 0.1)
    assert run.metrics["zsl"] == pytest.approx(accuracy_of_predictions(run.name))
    assert zslengine.load_run("first") == zslengine.load_run(run.folder) == run


def test_the_added_method_trains_and_its_run_opens_without_the_file(home):
    (home / "methods").mkdir(parents=True)
    (home / "methods" / "ridge.py").write_text(METHOD)
    result = zsl(*shlex.split(COMMAND)[1:])
    assert result.returncode == 0, result.stderr
    shutil.rmtree(home / "methods")
    (listed,) = (run for run in zsl_json("runs") if run["method"] == "ridge")
    assert listed["metrics"]["zsl"] == pytest.approx(accuracy_of_predictions(listed["name"]))
    assert zsl("export", listed["name"], "--html", home / "report.html").returncode == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: zslengine.load_run("nowhere"), "no run named"),
        (lambda: zslengine.ground(b"words"), "not a photo"),
        (lambda: zslengine.ground(b"", runs="nowhere"), "no run named 'nowhere'"),
        (lambda: zslengine.train("magic"), "no method 'magic'"),
        (lambda: zslengine.train("eszsl", settings={"variance_weight": -1}), "variance_weight cannot be"),
        (lambda: zslengine.train("eszsl", settings={"variance_weight": []}), "variance_weight has no value"),
        (lambda: zslengine.train("eszsl", preset="best"), "preset cannot be"),
        (lambda: zslengine.train("eszsl", seed=0.5), "seed cannot be"),
    ],
)
def test_bad_input_raises_the_one_error_and_leaves_no_run(call, cause, home):
    with pytest.raises(zslengine.UserError, match=cause):
        call()
    assert not list(home.glob("runs/*"))
