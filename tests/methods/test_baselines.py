import numpy as np
import pytest
import torch
from sklearn.preprocessing import normalize

from tests.support.curves import Curves
from zslengine.core.progress import SILENT
from zslengine.methods.eszsl import fit as eszsl
from zslengine.methods.eszsl.spec import EszslSettings
from zslengine.methods.task import Task
from zslengine.methods.vsc import fit as vsc
from zslengine.methods.vsc.spec import VscSettings
from zslengine.methods.zslns import fit as zslns
from zslengine.methods.zslns.spec import ZslnsSettings

ON_CPU = {"seed": 0, "device": torch.device("cpu")}


def test_eszsl_is_the_published_closed_form(world):
    task, _ = world
    x, s, y = normalize(task.features).T, normalize(task.semantics).T, np.eye(34)[task.labels]
    seen = s[:, :34]
    v = np.linalg.inv(x @ x.T + 3 * np.eye(24)) @ x @ y @ seen.T @ np.linalg.inv(seen @ seen.T + 0.5 * np.eye(6))
    model = eszsl.fit(task, EszslSettings(variance_weight=3, semantic_weight=0.5), progress=SILENT, **ON_CPU)
    assert model.score(task.unlabelled) == pytest.approx(normalize(task.unlabelled) @ v @ s, abs=1e-5)


def test_zslns_lowers_its_objective_and_suppresses_noise_terms():
    random = np.random.default_rng(0)
    text, labels = random.normal(size=(60, 40)), np.repeat(np.arange(50), 6)
    looks = text[:, :4] @ random.normal(size=(4, 8))
    task = Task(looks[labels] + 0.1 * random.normal(size=(300, 8)), labels, text, np.arange(60) >= 50, None)

    def agreement(sparsity_weight, progress):
        settings = ZslnsSettings(variance_weight=1, sparsity_weight=sparsity_weight)
        scores = zslns.fit(task, settings, progress=progress, **ON_CPU).score(looks[50:])[:, 50:]
        return (scores.argmax(axis=1) == np.arange(10)).mean()

    curves = Curves()
    assert agreement(10, curves) > agreement(1e-6, SILENT)
    assert (np.diff(curves.values["Objective"]) < 0).all()


def test_the_matchings_differ_where_two_centres_want_one_cluster():
    costs = torch.tensor([[0.1, 0.9], [0.2, 0.4]])
    assert vsc.chamfer_loss(costs) == pytest.approx(0.15 + 0.25)
    assert vsc.bipartite_loss(costs) == pytest.approx(0.25)
    assert vsc.wasserstein_loss(costs) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("matching", ["wasserstein", "bipartite", "chamfer"])
def test_cluster_matching_brings_unseen_centres_nearer(world, matching):
    task, truth = world

    def distance(weight):
        settings = VscSettings(matching=matching, matching_weight=weight, width=64, steps=100, learning_rate=0.01)
        centres = vsc.fit(task, settings, progress=SILENT, **ON_CPU).centres
        return np.linalg.norm(centres - truth, axis=1)[task.unseen].mean()

    assert distance(0.1) < 0.6 * distance(1e-9)
