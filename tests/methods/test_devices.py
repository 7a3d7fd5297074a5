from contextlib import suppress

import numpy as np
import pytest
import torch
from torch.fx.experimental import _config

from tests.support.imitation_gpu import META, ImitationGpu
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.maps.neighbour_search import nearest_on
from zslengine.maps.neighbours import nearest, unit
from zslengine.methods.aibe import fit as aibe
from zslengine.methods.candidates import candidates
from zslengine.methods.eszsl import fit as eszsl
from zslengine.methods.pzsc import fit as pzsc
from zslengine.methods.task import Task
from zslengine.methods.zslns import fit as zslns

CPU, GPU = torch.device("cpu"), torch.device("cuda")
ADAM = torch.optim.Adam
SOLVERS = [(aibe, {"steps": 40, "width": 32}), (pzsc, {"solver": "convex"})]
BASELINES = [(pzsc, {"solver": "alternating"}), (eszsl, {}), (zslns, {})]


def in_parts(features):
    return unit(features.reshape(len(features), 3, -1))


def fitted(method, settings, task, device):
    if method is pzsc:
        task = Task(in_parts(task.features), task.labels, task.semantics, task.unseen, None)
    chosen = candidates(method.__name__.split(".")[-2], {key: [value] for key, value in settings.items()})[0]
    return method.fit(task, chosen, seed=0, device=device, progress=SILENT), task.features


@pytest.mark.parametrize(("method", "settings"), SOLVERS)
def test_a_solver_stays_on_its_device(world, method, settings, monkeypatch):
    monkeypatch.setattr(torch.optim, "Adam", lambda *given, fused, **options: ADAM(*given, **options))  # meta has none
    # With no values, nothing converges.
    with _config.patch(meta_nonzero_assume_all_nonzero=True), ImitationGpu() as gpu, suppress(UserError):
        fitted(method, settings | ({"max_iterations": 2} if method is pzsc else {}), world[0], META)
    assert gpu.products_on == {META}


def test_the_neighbour_search_stays_on_its_device_and_finds_what_numpy_does(world, monkeypatch):
    monkeypatch.setattr("zslengine.maps.neighbour_search.COSINES_AT_ONCE", 5000)
    photos = unit(world[0].features)
    with ImitationGpu() as gpu:
        nearest_on(META, photos, photos, 5)
    assert gpu.products_on == {META}
    np.testing.assert_allclose(nearest_on(CPU, photos, photos, 5), nearest(photos, photos, 5), atol=1e-6)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("method", "settings"), [*SOLVERS, (pzsc, {"solver": "alternating"}), (eszsl, {}), (zslns, {})]
)
def test_a_gpu_solves_as_the_cpu_does(world, method, settings):
    (expected, features), (found, _) = (fitted(method, settings, world[0], device) for device in (CPU, GPU))
    scores = expected.score(features)
    assert np.linalg.norm(found.score(features) - scores) < 0.02 * np.linalg.norm(scores)


@pytest.mark.gpu
def test_a_gpu_finds_the_neighbours_that_the_cpu_does(world):
    photos = unit(world[0].features)
    (rows, cosines), expected = nearest_on(GPU, photos, photos, 5), nearest(photos, photos, 5)
    np.testing.assert_allclose(cosines, expected[1], atol=1e-5)
    assert (rows == expected[0]).mean() > 0.99
