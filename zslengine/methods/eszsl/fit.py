"""An embarrassingly simple approach to zero-shot learning (Romera-Paredes and Torr, 2015)."""

import torch

from zslengine.core.progress import Progress
from zslengine.methods.baseline_settings import EszslSettings
from zslengine.methods.common.bilinear import LeastSquares, LinearClassifiers, unit_vectors
from zslengine.methods.task import Task


def fit(
    task: Task, settings: EszslSettings, *, seed: int, device: torch.device, progress: Progress
) -> LinearClassifiers:
    """The closed form, taken over classes rather than over the thousands of terms."""
    seen_classifiers = LeastSquares(unit_vectors(task.features), task, settings.variance_weight, device).minimiser()
    semantics = torch.as_tensor(unit_vectors(task.semantics)).to(seen_classifiers)
    kernel = semantics[~task.unseen] @ semantics.T  # (seen classes, classes)
    ridge = settings.semantic_weight * torch.eye(len(kernel)).to(kernel)
    classifiers = seen_classifiers @ torch.linalg.solve(kernel[:, ~task.unseen] + ridge, kernel)
    return LinearClassifiers(classifiers.float().cpu().numpy())
