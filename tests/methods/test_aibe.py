import numpy as np
import pytest
import torch

from zslengine.core.progress import SILENT
from zslengine.core.settings.aibe import AibeSettings
from zslengine.methods import aibe
from zslengine.methods.interface import Task


@pytest.fixture(scope="module")
def world():
    """Each class's centre follows from its attributes only in part, which leaves a gap for USA to close."""
    random = np.random.default_rng(0)
    attributes = random.normal(size=(40, 6))
    centres = attributes @ random.normal(size=(6, 24)) + random.normal(size=(40, 24))
    labels = np.repeat(np.arange(40), 15)
    features = centres[labels] + 0.5 * random.normal(size=(600, 24))
    seen = labels < 34
    task = Task(features[seen], labels[seen], attributes, np.arange(40) >= 34, features[~seen])
    return task, centres / np.linalg.norm(centres, axis=1, keepdims=True)


def fit(task, seed=0, **settings):
    settings = AibeSettings(**{"width": 64, "steps": 200, "learning_rate": 0.01} | settings)
    return aibe.fit(task, settings, seed=seed, device=torch.device("cpu"), progress=SILENT)


def test_usa_brings_unseen_centres_nearer_to_their_photos(world):
    task, truth = world
    without_usa, with_usa = (np.linalg.norm(twin.centres - truth, axis=1)[task.unseen].mean() for twin in fit(task))
    assert with_usa < 0.5 * without_usa


def test_the_twin_owes_nothing_to_the_unlabelled_photos_or_the_warm_up(world):
    task, _ = world
    other = Task(task.features, task.labels, task.semantics, task.unseen, -task.unlabelled)
    np.testing.assert_array_equal(fit(task).without_usa.centres, fit(other, warm_up=0).without_usa.centres)
    assert not np.array_equal(fit(task).without_usa.centres, fit(task, seed=1).without_usa.centres)


def test_the_graph_links_nearest_classes_and_is_normalised():
    semantics = torch.tensor([[1.0, 0], [0.9, 0.1], [0, 1], [0.1, 0.9]])
    pair = torch.tensor([[1, 0.5], [0.5, 1]]) / 1.5
    torch.testing.assert_close(aibe.class_graph(semantics, 1, 0.5), torch.block_diag(pair, pair))
    torch.testing.assert_close(aibe.class_graph(semantics, 0, 0.5), torch.eye(4))


def test_the_two_forms_of_usa_in_the_paper_agree():
    photos, centres = torch.nn.functional.normalize(torch.randn(2, 9, 5), dim=2)
    equation_14 = torch.cdist(photos, centres).square().min(dim=1).values.mean()
    torch.testing.assert_close(2 * aibe.unseen_alignment_loss(photos, centres), equation_14)
