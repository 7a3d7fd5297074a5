"""Add up each seen class's photos without a table of photos by classes."""

import torch
from torch import Tensor

from zslengine.methods.task import Task


def seen_class_sums(features: Tensor, task: Task) -> Tensor:
    """(seen classes, width), from the training photos' features."""
    rows = torch.as_tensor(((~task.unseen).cumsum() - 1)[task.labels], device=features.device)
    return features.new_zeros(int((~task.unseen).sum()), features.shape[1]).index_add_(0, rows, features)
