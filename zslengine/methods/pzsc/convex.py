"""Our solver for head to beak's Eq. 3.

Eq. 1-3 use Wt and Wx only through their product, one vector for each term and part. Without a limit on its
rank the objective is convex in that product, so we solve for it directly and can prove that we have converged.
"""

import math

import torch
from torch import Tensor

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.methods.common.bilinear import LeastSquares
from zslengine.methods.pzsc.spec import PzscSettings

MOMENTUM = 0.9
# A strength of exactly zero could never grow back.
SMALLEST_STRENGTH = 1e-12
CONJUGATE_GRADIENT_STEPS = 200


def solve(
    squares: LeastSquares, text: Tensor, parts: int, settings: PzscSettings, progress: Progress
) -> tuple[Tensor, Tensor]:
    """Reweighted least squares (Eq. 4, 5) with momentum. Returns the mixing matrices and the strengths."""
    problem = _Problem(squares, text, parts, settings.sparsity_weight)
    strength = text.new_full((parts, text.shape[1]), 1e-3)
    classifiers = torch.zeros_like(problem.correlation)
    velocity, previous, gap = torch.zeros_like(strength), math.inf, 1.0
    for iteration in range(1, settings.max_iterations + 1):
        # The bound weighs gradients against the sparsity weight, so a small weight needs a more exact solution.
        precision = (gap * min(1, settings.sparsity_weight) / 1000) ** 2
        mixing, classifiers = problem.solve_reweighted(strength, start=classifiers, precision=precision)
        growth = (mixing @ problem.text).norm(dim=1)  # each link's new norm, over its strength
        objective, gap = problem.objective_and_gap(classifiers, strength * growth)
        progress.record("Objective (Eq. 3)", "training", iteration, objective)
        progress.record("Bound on the distance from the minimum", "training", iteration, gap)
        progress.advance("Text model", iteration)
        if gap <= settings.tolerance:
            return mixing, strength
        # A plain step never raises the objective, so momentum is dropped whenever it has overshot.
        velocity = (MOMENTUM if objective <= previous else 0) * velocity + growth.clamp(min=0.1).log()
        strength, previous = (strength * velocity.clamp(max=2).exp()).clamp(min=SMALLEST_STRENGTH), objective
    raise UserError(
        f"The text model did not converge in {settings.max_iterations} iterations (bound {gap:.2g}). "
        "Raise max_iterations, tolerance or sparsity_weight."
    )


class _Problem:
    def __init__(self, squares: LeastSquares, text: Tensor, parts: int, sparsity_weight: float) -> None:
        self.photos, self.gram, self.sparsity_weight = squares.photos, squares.gram, sparsity_weight
        self.text = text  # (seen classes, terms)
        width = len(self.gram) // parts
        self.correlation = squares.correlation.unflatten(0, (parts, width))
        blocks = torch.stack(
            [self.gram[p * width : (p + 1) * width, p * width : (p + 1) * width] for p in range(parts)]
        )
        self.part_spectrum, self.part_axes = torch.linalg.eigh(blocks)

    def solve_reweighted(self, strength: Tensor, start: Tensor, precision: float) -> tuple[Tensor, Tensor]:
        """Minimise Eq. 3 with each norm replaced by its square over twice its strength.

        Returns the mixing matrices, and the seen classes' classifiers (parts, part width, seen classes).
        """
        live = [(self.text[:, part > SMALLEST_STRENGTH], part[part > SMALLEST_STRENGTH]) for part in strength]
        kernels = torch.stack([(text * part) @ text.T for text, part in live])
        spectrum, axes = torch.linalg.eigh(kernels)
        spectrum = spectrum.clamp(min=0)[:, None, :]
        root, ridge = spectrum.sqrt(), self.sparsity_weight / 2

        # The unknown is the classifiers times the kernels' inverse root: well conditioned even if those are singular.
        def to_classifiers(unknown: Tensor) -> Tensor:
            return self.part_axes @ (unknown * root) @ axes.mT

        def from_classifiers(gradient: Tensor) -> Tensor:
            return self.part_axes.mT @ gradient @ axes * root

        def apply(unknown: Tensor) -> Tensor:
            return from_classifiers(self._times_gram(to_classifiers(unknown))) + ridge * unknown

        diagonal = self.part_spectrum[:, :, None] * spectrum + ridge
        unknown = from_classifiers(start) / (spectrum + SMALLEST_STRENGTH)
        target = from_classifiers(self.correlation)
        residual = target - apply(unknown)
        direction, previous = torch.zeros_like(unknown), math.inf
        for _ in range(CONJUGATE_GRADIENT_STEPS):
            size = (residual.square() / diagonal).sum().item()
            if size <= precision * self.photos:
                break
            direction = residual / diagonal + size / previous * direction
            applied = apply(direction)
            step = size / (direction * applied).sum()
            unknown, residual, previous = unknown + step * direction, residual - step * applied, size
        mixing = self.part_axes @ (unknown * root / (spectrum + SMALLEST_STRENGTH)) @ axes.mT
        return mixing, mixing @ kernels

    def objective_and_gap(self, classifiers: Tensor, norms: Tensor) -> tuple[float, float]:
        """Eq. 3, and the duality gap as a share of it: the minimum is at most that much lower."""
        descent = self.correlation - self._times_gram(classifiers)
        explained = (classifiers * self.correlation).sum().item()
        squares = self.photos - explained - (classifiers * descent).sum().item()  # the first two terms
        objective = squares + self.sparsity_weight * norms.sum().item()
        steepest = 2 * (descent @ self.text).norm(dim=1).max().item()
        scale = self.sparsity_weight / max(steepest, self.sparsity_weight)
        lower_bound = 2 * scale * (self.photos - explained) - scale**2 * squares
        return objective, 1 - lower_bound / objective

    def _times_gram(self, classifiers: Tensor) -> Tensor:
        return (self.gram @ classifiers.flatten(0, 1)).view_as(classifiers)
