"""Head to beak's Algorithm 1 as published: Wx and Wt in turn, each by L-BFGS on a reweighted problem."""

import math

import torch
from torch import Tensor

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.methods.common.bilinear import LeastSquares
from zslengine.methods.pzsc.spec import PzscSettings

# Keeps the weight of a link that has shrunk to nothing finite.
SMOOTHING = 1e-12
LBFGS_STEPS = 20


def squared_links(wx: Tensor, wt: Tensor) -> Tensor:
    """(parts, terms). `wx` is (parts, part width, latent width) and `wt` is (latent width, terms)."""
    return (wx.mT @ wx @ wt * wt).sum(dim=1).clamp(min=0)


def reweighted_objective(
    squares: LeastSquares, text: Tensor, wx: Tensor, wt: Tensor, diagonals: Tensor, sparsity_weight: float
) -> Tensor:
    """Eq. 4 and 5, which differ only in what is held fixed."""
    return squares(wx.flatten(0, 1) @ (wt @ text.T)) + sparsity_weight * (diagonals * squared_links(wx, wt)).sum()


def solve(
    squares: LeastSquares, text: Tensor, parts: int, settings: PzscSettings, seed: int, progress: Progress
) -> tuple[Tensor, Tensor]:
    """Wx and Wt. The latent width is the number of seen classes, as the authors have it."""
    random = torch.Generator().manual_seed(seed)
    wx = torch.randn(parts, len(squares.gram) // parts, len(text), generator=random).to(text)
    wt = torch.randn(text.shape, generator=random).to(text)
    history = [math.inf, math.inf]
    for iteration in range(1, settings.max_iterations + 1):
        _take_turn(wx if iteration % 2 else wt, squares, text, wx, wt, settings.sparsity_weight)
        sparsity = squared_links(wx, wt).sqrt().sum()
        history.append((squares(wx.flatten(0, 1) @ (wt @ text.T)) + settings.sparsity_weight * sparsity).item())
        progress.record("Objective (Eq. 3)", "training", iteration, history[-1])
        progress.advance("Text model, Algorithm 1", iteration)
        if history[-3] - history[-1] <= settings.tolerance * history[-1]:
            return wx, wt
    raise UserError(
        f"Algorithm 1 did not converge in {settings.max_iterations} iterations. Raise max_iterations or tolerance."
    )


def _take_turn(free: Tensor, squares: LeastSquares, text: Tensor, wx: Tensor, wt: Tensor, weight: float) -> None:
    diagonals = 1 / (2 * (squared_links(wx, wt) + SMOOTHING).sqrt())
    optimiser = torch.optim.LBFGS([free.requires_grad_()], max_iter=LBFGS_STEPS, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        loss = reweighted_objective(squares, text, wx, wt, diagonals, weight)
        loss.backward()
        return loss.detach()

    optimiser.step(evaluate)
    free.requires_grad_(False)
