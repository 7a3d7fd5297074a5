"""Turn a model's scores into probabilities."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def fit_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The softmax temperature under which the labels are likeliest. It changes no ranking."""

    def surprise(log_temperature: float) -> float:
        return -float(log_softmax(scores / np.exp(log_temperature), axis=1)[np.arange(len(labels)), labels].mean())

    return float(np.exp(minimize_scalar(surprise, bounds=(np.log(5e-3), 0), method="bounded").x))
