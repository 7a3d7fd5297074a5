import numpy as np
import pytest
import torch

from tests.support.curves import Curves
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.methods.common.bilinear import LeastSquares
from zslengine.methods.pzsc import fit as pzsc
from zslengine.methods.pzsc.alternating import reweighted_objective
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.task import Task

VARIANCE, SPARSITY = 2.0, 6.0


@pytest.fixture(scope="module")
def task():
    """Terms 0, 1 and 2 each show in the part of that number. The other terms are noise."""
    random = np.random.default_rng(0)
    uncorrelated = 5 * np.linalg.qr(random.normal(size=(30, 12))).Q
    text = np.vstack([uncorrelated, random.normal(size=(2, 12))])
    labels = np.repeat(np.arange(30), 6)
    features = text[labels, :3, None] * random.normal(size=(3, 4)) + 0.3 * random.normal(size=(180, 3, 4))
    return Task(features, labels, text, np.arange(32) >= 30, None)


def fit(task, progress=SILENT, **settings):
    settings = PzscSettings(**{"variance_weight": VARIANCE, "sparsity_weight": SPARSITY, "tolerance": 1e-6} | settings)
    return pzsc.fit(task, settings, seed=0, device=torch.device("cpu"), progress=progress)


def equation_3(task, weights):
    classifiers = weights.double() @ torch.tensor(task.semantics[:30]).T
    error = torch.einsum("npw,pwk->nk", torch.tensor(task.features), classifiers) - torch.eye(30)[task.labels]
    return error.square().sum() + VARIANCE * classifiers.square().sum() + SPARSITY * weights.norm(dim=1).sum()


def test_algorithm_1_falls_steadily_to_the_value_that_the_convex_solver_reaches(task):
    curves = Curves()
    published = equation_3(task, torch.tensor(fit(task, curves, solver="alternating").term_weights())).item()
    objective = curves.values["Objective (Eq. 3)"]
    assert np.diff(objective).max() <= 1e-6 * published
    assert objective[0] > 2 * objective[-1] == pytest.approx(2 * published)
    ours = equation_3(task, torch.tensor(fit(task).term_weights())).item()
    assert 0.999 * published <= ours <= published * (1 + 1e-6)


def test_algorithm_1s_gradients_match_finite_differences(task):
    torch.manual_seed(0)
    squares, text = LeastSquares(task.features, task, VARIANCE, torch.device("cpu")), torch.tensor(task.semantics[:30])
    wx, wt, diagonals = (torch.rand(shape, dtype=torch.float64) for shape in ((3, 4, 2), (2, 12), (3, 12)))
    assert torch.autograd.gradcheck(
        lambda wx, wt: reweighted_objective(squares, text, wx, wt, diagonals, SPARSITY),
        (wx.requires_grad_(), wt.requires_grad_()),
    )


def test_each_visual_term_is_linked_to_its_own_part(task):
    connectivity = fit(task, sparsity_weight=100).connectivity()
    assert np.argwhere(connectivity > 0.01 * connectivity.max()).tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize("solver", ["convex", "alternating"])
def test_term_scores_add_up_to_the_class_scores(task, solver):
    model = fit(task, solver=solver, tolerance=0.01)
    by_term = model.term_scores(task.features[0]).sum(axis=0) @ task.semantics.T
    assert by_term == pytest.approx(model.score(task.features[:1])[0], abs=1e-5)


@pytest.mark.parametrize("solver", ["convex", "alternating"])
def test_stopping_short_is_an_error(task, solver):
    with pytest.raises(UserError, match="did not converge in 1 iterations"):
        fit(task, max_iterations=1, solver=solver)
