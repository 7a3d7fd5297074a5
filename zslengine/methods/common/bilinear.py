"""What the models that predict a linear classifier from a description share."""

import numpy as np
import torch
from torch import Tensor

from zslengine.methods.common.class_sums import seen_class_sums
from zslengine.methods.task import Task


class LeastSquares:
    """The first two terms of head to beak's Eq. 3, through Gram matrices: no step's cost grows with the photos.

    Classifiers are (feature width, seen classes). A photo's parts, if it has them, lie end to end.
    """

    def __init__(self, features: np.ndarray, task: Task, variance_weight: float, device: torch.device) -> None:
        # Apple's GPUs have no double precision, which these solvers need.
        device = torch.device("cpu") if device.type == "mps" else device
        stacked = torch.as_tensor(features, device=device).double().flatten(1)
        self.photos = len(stacked)
        self.gram = stacked.T @ stacked
        self.gram.diagonal().add_(variance_weight)
        self.correlation = seen_class_sums(stacked, task).T.contiguous()

    def __call__(self, classifiers: Tensor) -> Tensor:
        return self.photos + (classifiers * (self.gram @ classifiers - 2 * self.correlation)).sum()

    def minimiser(self) -> Tensor:
        return torch.linalg.solve(self.gram, self.correlation)
