"""The names that `zslengine` exports, and what a one-file method is given."""

import inspect
import json
from pathlib import Path

import pytest

import zslengine
from tests.released.surface import zsl, zsl_json

SIGNATURES = {
    "load_run": (["run"], {}),
    "ground": (["photo"], {"runs": (), "device": "auto"}),
    "train": (
        ["method"],
        dict.fromkeys(("data", "split", "split_lists", "articles", "not_birds", "features", "backbone", "name"))
        | {"seed": 0, "preset": "default", "settings": None, "device": "auto"},
    ),
}
METHOD = """
import json
from pathlib import Path
from typing import Literal

import numpy as np

from zslengine import MethodSettings


class Settings(MethodSettings):
    uses_unlabelled = {uses_unlabelled}

    rate: float = 0.5
    rounds: int = 1
    centred: bool = False
    title_word: str = "a"
    kind: Literal["near", "far"] = "near"


def fit(task, settings, *, seed, device):
    arrays = {{name: getattr(task, name) for name in ("features", "labels", "semantics", "unseen", "unlabelled")}}
    given = {{name: own if own is None else [own.dtype.kind, *own.shape] for name, own in arrays.items()}}
    given["settings"] = [settings.rate, settings.rounds, settings.centred, settings.title_word, settings.kind]
    given["rest"] = [seed, device, bool(task.unseen[task.labels].any()), type(task.features) is np.ndarray]
    Path("given.json").write_text(json.dumps(given))
    return lambda features: np.zeros((len(features), len(task.semantics)))
"""


def test_the_names_are_exported():
    assert {"MethodSettings", "Run", "UserError", "ground", "load_run", "train"} <= set(zslengine.__all__)
    assert all(callable(getattr(zslengine, name)) for name in zslengine.__all__ if name[0] != "_")


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_takes_what_it_took(name):
    (positional, keywords), signature = SIGNATURES[name], inspect.signature(getattr(zslengine, name))
    assert list(signature.bind(*positional, **keywords).arguments)[: len(positional)] == positional
    signature.bind(**dict.fromkeys(positional))
    assert {key: signature.parameters[key].default for key in keywords} == keywords


def test_a_run_keeps_its_attributes(stored):
    run, folder = zslengine.load_run("mine"), stored / "home/runs/mine"
    assert isinstance(run, zslengine.Run)
    assert (run.name, run.method, run.split, run.seed) == ("mine", "ridge", "ps", 0)
    assert isinstance(run.folder, Path)
    assert run.folder == folder
    manifest = json.loads((folder / "manifest.json").read_text())
    assert run.settings.items() >= manifest["settings"].items()
    assert run.metrics.items() >= json.loads((folder / "metrics.json").read_text()).items()
    assert run.notes == manifest["notes"]
    assert zslengine.load_run(folder) == zslengine.load_run(str(folder)) == run


def test_training_takes_a_run_for_its_features_and_a_list_to_choose_from(stored):
    earlier, finder = zslengine.load_run("mine"), zslengine.load_run("finder")
    run = zslengine.train("ridge", data="data/CUB_200_2011", features=finder, settings={"penalty": [0.01, 0.1, 1]})
    assert (run.settings["penalty"], run.metrics["zsl"]) == (earlier.settings["penalty"], earlier.metrics["zsl"])
    assert zslengine.load_run(run.name) == run


def test_bad_input_raises_the_exported_error():
    for call, argument in ((zslengine.load_run, "nowhere"), (zslengine.train, "magic"), (zslengine.ground, b"words")):
        with pytest.raises(zslengine.UserError):
            call(argument)


@pytest.mark.parametrize(("uses_unlabelled", "pool"), [(False, None), (True, ["f", 10, 8])])
def test_a_one_file_method_is_given_what_it_was(stored, uses_unlabelled, pool):
    (stored / "home/methods/my-method_2.py").write_text(METHOD.format(uses_unlabelled=uses_unlabelled))
    settings = ("rate=0.25", "rounds=2", "centred=true", "title_word=b", "kind=far", "semantics=attributes")
    options = ["--data", "data/CUB_200_2011", "--features", "finder", "--name", "new", "--seed", 7, "--device", "cpu"]
    zsl("train", "my-method_2", *options, *(f"--set={own}" for own in settings))
    assert json.loads((stored / "given.json").read_text()) == {
        "features": ["f", 24, 8],
        "labels": ["i", 24],
        "semantics": ["f", 8, 312],
        "unseen": ["b", 8],
        "unlabelled": pool,
        "settings": [0.25, 2, True, "b", "far"],
        "rest": [7, "cpu", False, True],
    }
    assert zsl_json("evaluate", "new")["transductive"] is uses_unlabelled
