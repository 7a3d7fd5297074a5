"""Probabilities that hold on birds of other species too. `python -m benchmarks.guides.fit` fits the constants."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, softmax

from zslengine.core.workspace import bundled

NOVELTY_FILE = bundled("assets") / "calibration" / "cub.json"


class Novelty(BaseModel):
    run: str  # the content hash of the run that these are for
    weights: list[float]  # of `novelty_features`, for the log odds that the bird is of a known class
    temperature: float
    unfamiliar_below: float  # the probability of any known class, under which a bird gets the warning


@cache
def shipped_novelty() -> Novelty:
    return Novelty.model_validate_json(NOVELTY_FILE.read_bytes())


def novelty_features(scores: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(photos, 3): the best cosine as a share of what that class's own photos average, its lead, and a constant."""
    second, best = np.sort(scores, axis=1)[:, -2:].T
    usual = np.linalg.norm(centres, axis=1).clip(min=1e-9)[scores.argmax(axis=1)]
    return np.column_stack([best / usual, best - second, np.ones(len(scores))])


@dataclass(frozen=True)
class NoveltyCalibration:
    """First whether the bird is of a known class at all, and then which. A sharp second step cannot hide the first."""

    centres: np.ndarray
    constants: Novelty

    def known(self, scores: np.ndarray) -> float:
        return float(expit(novelty_features(scores[None], self.centres)[0] @ self.constants.weights))

    def is_unfamiliar(self, scores: np.ndarray) -> bool:
        return self.known(scores) < self.constants.unfamiliar_below

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.known(scores) * softmax(scores / self.constants.temperature)
