"""A method with a new kind of input is one package, put into a copy of the engine in which nothing else changes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(__file__).parents[2]
PACKAGE = {
    "__init__.py": "",
    "spec.py": """
import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.settings import Settings
from zslengine.methods.inputs.features import PhotoFeatures
from zslengine.methods.plan import Input
from zslengine.methods.songs.model import SongModel
from zslengine.methods.spec import Figure, Spec


class SongSettings(Settings):
    ridge: float = 1
    searchable = frozenset({"ridge"})


class Songs(Input):
    def __init__(self, plan):
        if not (file := plan.dataset.folder / "songs.npz").exists():
            raise UserError("The data has no songs.npz. Add it.")
        self.stored = dict(np.load(file))

    def photo_tables(self, trainer):
        return {"heard": self.stored["heard"]}

    def class_tables(self):
        return {"songs": self.stored["songs"]}


SPEC = Spec(
    "songs", "By song", "Names a bird by ear.", SongSettings, (PhotoFeatures, Songs), SongModel,
    figures=(Figure("notes_heard", "Notes heard"),), files=("ear.json",),
)
""",
    "model.py": """
from typing import NamedTuple

import numpy as np

from zslengine.methods.model import Recogniser


class Ear(NamedTuple):
    weights: np.ndarray

    def score(self, features, heard):
        return heard @ self.weights


class SongModel(Recogniser[Ear]):
    def save(self, fitted):
        self.run.write_json("ear", fitted.weights.tolist())

    def load(self):
        return Ear(np.array(self.run.read_json("ear")))
""",
    "fit.py": """
import numpy as np

from zslengine.methods.songs.model import Ear, SongModel


def fit(task, settings, **_):
    heard, songs = task.photo_tables["heard"], task.class_tables["songs"]
    gram = heard.T @ heard + settings.ridge * np.eye(heard.shape[1])
    return Ear(np.linalg.solve(gram, heard.T @ songs[task.labels]) @ songs.T)


def train(trainer):
    settings, ear = trainer.fit_recogniser(fit)
    SongModel(trainer.run).save(ear)
    trainer.finish(settings, trainer.evaluate(ear) | {"notes_heard": len(ear.weights)})
""",
}
USE = """
import json, os
import numpy as np
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner
from zslengine.cli.main import cli
from zslengine.methods.model import Recogniser
from zslengine.methods.registry import model_of
from zslengine.store.catalogue import find_run

def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout

report = {"trained": run("train", "songs", "--data", "data", "--name", "sung", "--set", "ridge=1,1e9")}
report["sweep"] = json.loads(run("sweep", "songs", "--data", "data", "--vary", "ridge=2", "--seeds", "0", "--json"))
run("pack", "sung")
os.environ["ZSL_HOME"] += "-colleague"
run("import", "sung.zslrun")
heard = np.load("data/songs.npz")["heard"]
report["named"] = model_of(find_run("sung"), Recogniser).score(None, heard=heard).argmax(axis=1).tolist()
report["tried"] = len(find_run("sung").manifest.validation)
page = AppTest.from_file(os.path.abspath("app/main.py"), default_timeout=120).switch_page("views/results.py")
page.query_params["runs"] = "sung"
page.run()
report["page"] = [len(page.exception) + len(page.error), page.table[0].value.iloc[0].tolist()]
print(json.dumps(report))
"""


def write_data(folder):
    """The features are noise, so only the songs can name a photo."""
    random, labels = np.random.default_rng(0), np.repeat(np.arange(12), 10)
    songs = random.normal(size=(12, 5))
    songs /= np.linalg.norm(songs, axis=1, keepdims=True)
    folder.mkdir()
    names = np.array([f"bird {letter}" for letter in "abcdefghijkl"])
    np.savez(folder / "features.npz", features=random.normal(size=(120, 4)), labels=names[labels])
    np.savez(folder / "songs.npz", songs=songs, heard=songs[labels] + 0.01 * random.normal(size=(120, 5)))
    (folder / "unseen.txt").write_text("\n".join(names[-3:]))
    return labels


def test_it_trains_sweeps_packs_and_shows_on_results(tmp_path):
    shutil.copytree(CHECKOUT / "zslengine", tmp_path / "zslengine")
    for folder in ("app", "assets", "checkpoints"):
        (tmp_path / folder).symlink_to(CHECKOUT / folder)
    (package := tmp_path / "zslengine/methods/songs").mkdir()
    for name, text in PACKAGE.items():
        (package / name).write_text(text)
    labels = write_data(tmp_path / "data")

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout.splitlines()[-1])
    assert "Notes heard" in report["trained"]
    assert report["tried"] == 2
    assert report["sweep"]["points"][0]["figures"]["zsl"]["mean"] == pytest.approx(100)
    assert report["named"] == labels.tolist()
    faults, row = report["page"]
    assert (faults, row[:2], row[3]) == (0, ["sung", "By song"], "100.0")
