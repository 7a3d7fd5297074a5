"""How much a patch looks like part of a bird. Unlike a whole photo's feature, this carries over to other families."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import normalize

from zslengine.encoders.cache import CachedFeatures
from zslengine.encoders.heads import cell_centres

PATCHES_POOLED = 16
SHRINKAGE = 0.01
FOLDS = 5
FALSE_ALARMS_ALLOWED = 0.02
# This much birdness over the threshold multiplies a score's odds by e.
SCORE_SCALE = 0.08
# Distances from a box's centre, where 1 is its edge. The patches between the two may be bird or background.
SURELY_BIRD, SURELY_BACKGROUND = 0.6, 1.3
# Taken whole, the birds' backgrounds would outweigh the other animals.
BACKGROUND_EVERY = 8


@dataclass(frozen=True)
class Birdness:
    """A linear scale on which the mean patch of a bird is 1, and the mean of all others is 0."""

    direction: np.ndarray
    offset: np.ndarray
    threshold: np.ndarray

    def of_patches(self, patches: Tensor) -> Tensor:
        """(photos, cells)"""
        units = _units(patches)
        return units @ units.new_tensor(self.direction) + float(self.offset)

    def of_views(self, patches: Tensor) -> np.ndarray:
        """(photos,): the mean of each one's most birdlike patches."""
        values = self.of_patches(patches)
        return values.topk(min(PATCHES_POOLED, values.shape[1])).values.mean(dim=1).cpu().numpy()

    def score(self, patches: Tensor) -> float:
        """From 0 to 1, and a half at the threshold."""
        return float(expit((self.of_views(patches)[0] - self.threshold) / SCORE_SCALE))


class Moments(NamedTuple):
    """Enough of a set of patches for its mean and covariance, since the patches themselves would fill the memory."""

    patches: int
    total: Tensor
    products: Tensor

    @classmethod
    def of(cls, units: Tensor) -> "Moments":
        return cls(len(units), units.sum(dim=0).double(), (units.T @ units).double())

    def plus(self, other: "Moments", sign: int = 1) -> "Moments":
        return Moments(
            self.patches + sign * other.patches, self.total + sign * other.total, self.products + sign * other.products
        )


def fit_birdness(
    birds: CachedFeatures, boxes: Sequence[np.ndarray], empty: CachedFeatures, not_birds: Sequence[CachedFeatures]
) -> Birdness:
    """`boxes` are relative to `birds`. Each of `not_birds` has one view of the same photos, in the same order.

    The threshold lets through a set share of those photos, each judged by a fit that left it out.
    """
    bird = other = nothing = Moments.of(_units(birds.patches([0]))[0, :0])
    for row, own in enumerate(boxes):
        patches = birds.patches([row])
        low, high = torch.tensor(own)[:, None].chunk(2, dim=2)
        away = (2 * cell_centres(patches.shape[1], patches.device) - low - high) / (high - low)  # (birds, cells, 2)
        inside, outside = (away.norm(dim=2) < SURELY_BIRD).any(dim=0), (away.abs().amax(dim=2) > SURELY_BACKGROUND)
        units = _units(patches)[0]
        bird = bird.plus(Moments.of(units[inside]))
        other = other.plus(Moments.of(units[outside.all(dim=0)][row % BACKGROUND_EVERY :: BACKGROUND_EVERY]))
    for row in range(len(empty)):
        other = other.plus(Moments.of(_units(empty.patches([row]))[0]))

    photos, folds = range(len(not_birds[0])), [nothing] * FOLDS
    for row in photos:
        own_moments = Moments.of(_units(_views_of(not_birds, row)).flatten(0, 1))
        other, folds[row % FOLDS] = other.plus(own_moments), folds[row % FOLDS].plus(own_moments)
    without = [_discriminant(bird, other.plus(fold, -1)) for fold in folds]
    alarms = [without[row % FOLDS].of_views(_views_of(not_birds, row)).max() for row in photos]
    return _discriminant(bird, other, float(np.quantile(alarms, 1 - FALSE_ALARMS_ALLOWED)))


def _discriminant(bird: Moments, other: Moments, threshold: float = 0) -> Birdness:
    """Fisher's, with the others' covariance alone: a direction in which only birds vary is no worse for that."""
    mean = other.total / other.patches
    covariance = other.products / other.patches - mean.outer(mean)
    difference = bird.total / bird.patches - mean
    ridge = SHRINKAGE * covariance.diag().mean() * torch.eye(len(mean))
    direction = torch.linalg.solve(covariance + ridge, difference)
    direction /= direction @ difference
    return Birdness(
        *(np.array(values, np.float32) for values in (direction.tolist(), -float(direction @ mean), threshold))
    )


def _views_of(views: Sequence[CachedFeatures], row: int) -> Tensor:
    return torch.cat([features.patches([row]) for features in views])


def _units(patches: Tensor) -> Tensor:
    return normalize(patches.flatten(1, 2).float(), dim=2)
