"""Turn a model's scores into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from zslengine.core.files import Arrays
from zslengine.methods.whitening import unit

# The share of known species' photos that may be called unfamiliar.
DOUBTED_SHARE = 0.02


def fit_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The softmax temperature under which the labels are likeliest. It changes no ranking."""

    def surprise(log_temperature: float) -> float:
        return -float(log_softmax(scores / np.exp(log_temperature), axis=1)[np.arange(len(labels)), labels].mean())

    return float(np.exp(minimize_scalar(surprise, bounds=(np.log(5e-3), 0), method="bounded").x))


@dataclass(frozen=True)
class Confidence:
    temperature: float
    familiar_from: float  # a photo that scores less for every class is unlike them all

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """One more class stands for none of these, so the chances add up to less than 1."""
        return softmax(np.r_[scores, self.familiar_from] / self.temperature)[:-1]

    def arrays(self) -> Arrays:
        return {"temperature": np.array(self.temperature), "familiar_from": np.array(self.familiar_from)}


def fit_confidence(photos: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Confidence:
    """`photos` are the training photos whose means are the `centres`, so each is scored against a mean without it."""
    scores = photos @ unit(centres).T
    others = np.bincount(labels)[labels, None] * centres[labels] - photos
    scores[np.arange(len(labels)), labels] = (photos * unit(others)).sum(axis=1)
    return Confidence(fit_temperature(scores, labels), float(np.quantile(scores.max(axis=1), DOUBTED_SHARE)))
