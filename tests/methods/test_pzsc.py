import numpy as np
import pytest
import torch

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.core.settings.pzsc import PzscSettings
from zslengine.methods import pzsc
from zslengine.methods.interface import Task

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


def fit(task, **settings):
    settings = PzscSettings(**{"variance_weight": VARIANCE, "sparsity_weight": SPARSITY, "tolerance": 1e-6} | settings)
    return pzsc.fit(task, settings, seed=0, device=torch.device("cpu"), progress=SILENT)


def equation_3(task, weights):
    classifiers = weights @ torch.tensor(task.semantics[:30]).T
    error = torch.einsum("npw,pwk->nk", torch.tensor(task.features), classifiers) - torch.eye(30)[task.labels]
    return error.square().sum() + VARIANCE * classifiers.square().sum() + SPARSITY * weights.norm(dim=1).sum()


def test_no_factorisation_into_wt_and_wx_gets_lower(task):
    torch.manual_seed(0)
    wx, wt = (0.1 * torch.randn(shape, dtype=torch.float64) for shape in ((3, 4, 30), (30, 12)))
    optimiser = torch.optim.LBFGS(
        [wx.requires_grad_(), wt.requires_grad_()], max_iter=1500, line_search_fn="strong_wolfe"
    )

    def closure():
        optimiser.zero_grad()
        loss = equation_3(task, wx @ wt)
        loss.backward()
        return loss

    optimiser.step(closure)
    ours, theirs = equation_3(task, torch.tensor(fit(task).term_weights())).item(), closure().item()
    assert ours <= theirs * (1 + 1e-6)
    assert ours == pytest.approx(theirs, rel=1e-3)


def test_each_visual_term_is_linked_to_its_own_part(task):
    connectivity = fit(task, sparsity_weight=100).connectivity()
    assert np.argwhere(connectivity > 0.01 * connectivity.max()).tolist() == [[0, 0], [1, 1], [2, 2]]


def test_term_scores_add_up_to_the_class_scores(task):
    model = fit(task)
    by_term = model.term_scores(task.features[0]).sum(axis=0) @ task.semantics.T
    assert by_term == pytest.approx(model.score(task.features[:1])[0], abs=1e-6)


def test_stopping_short_is_an_error(task):
    with pytest.raises(UserError, match="did not converge in 1 iterations"):
        fit(task, max_iterations=1)
