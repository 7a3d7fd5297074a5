"""Turn a model's scores into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from zslengine.core.files import Arrays
from zslengine.methods.common.whitening import unit

# The share of known species' photos that may be called unfamiliar.
DOUBTED_SHARE = 0.05
MOST_SCORES = 2**23


def calibration_rows(photos: int, classes: int) -> np.ndarray:
    """All of them for data of CUB's size. Beyond that, a sample is plenty to fit one number."""
    return np.sort(np.random.default_rng(0).permutation(photos)[: MOST_SCORES // classes])


def fit_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The softmax temperature under which the labels are likeliest. It changes no ranking."""
    from scipy.optimize import minimize_scalar  # pages need the rest of this file, and not this slow import

    def surprise(log_temperature: float) -> float:
        return -float(log_softmax(scores / np.exp(log_temperature), axis=1)[np.arange(len(labels)), labels].mean())

    return float(np.exp(minimize_scalar(surprise, bounds=(np.log(5e-3), 0), method="bounded").x))


@dataclass(frozen=True)
class Calibration:
    """A centre's length is the mean cosine of its own photos, so it is the yardstick for a new one's."""

    centres: np.ndarray
    temperature: float
    familiar_from: float  # the share of that cosine below which a photo is unlike its nearest class

    def is_unfamiliar(self, scores: np.ndarray) -> bool:
        return bool(scores.max() < self._least_familiar(scores))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """One more class stands for none of these, so the chances add up to less than 1."""
        return softmax(np.r_[scores, self._least_familiar(scores)] / self.temperature)[:-1]

    def arrays(self) -> Arrays:
        return {"temperature": np.array(self.temperature), "familiar_from": np.array(self.familiar_from)}

    def _least_familiar(self, scores: np.ndarray) -> float:
        return self.familiar_from * float(np.linalg.norm(self.centres[scores.argmax()]))


def fit_centre_calibration(photos: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Calibration:
    """`photos` are the training photos whose means are the `centres`, so each is scored against a mean without it."""
    sizes, sample = np.bincount(labels), calibration_rows(len(photos), len(centres))
    photos, labels = photos[sample], labels[sample]
    scores = photos @ unit(centres).T
    others = sizes[labels, None] * centres[labels] - photos
    scores[np.arange(len(labels)), labels] = (photos * unit(others)).sum(axis=1)
    familiarity = scores.max(axis=1) / np.linalg.norm(centres, axis=1).clip(min=1e-9)[scores.argmax(axis=1)]
    return Calibration(centres, fit_temperature(scores, labels), float(np.quantile(familiarity, DOUBTED_SHARE)))
