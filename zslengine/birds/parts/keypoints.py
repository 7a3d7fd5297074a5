"""A cropped bird's keypoints, as heatmaps over the backbone's patches."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pixel_shuffle

from zslengine.encoders.heads import cell_centres

UPSCALE = 2
TARGET_SPREAD = 0.03  # of the crop's side
PEAK_RADIUS = 0.12


class Heatmaps(NamedTuple):
    log_heat: Tensor  # (photos, keypoints, cells)
    cells: Tensor  # (cells, 2) their centres
    visibility: Tensor  # (photos, keypoints) logits

    def loss(self, annotated: Tensor) -> Tensor:
        visible = annotated[..., 2]
        distances = torch.cdist(annotated[..., :2], self.cells[None])
        target = (-distances.square() / (2 * TARGET_SPREAD**2)).softmax(dim=2)
        placement = (-(target * self.log_heat).sum(dim=2) * visible).sum() / visible.sum().clamp(min=1)
        return placement + binary_cross_entropy_with_logits(self.visibility, visible)

    @torch.no_grad()
    def keypoints(self) -> Tensor:
        """(photos, keypoints, 3): x and y relative to the crop, and the probability of being visible."""
        # Averaging only near the peak keeps a second mode, such as the other leg, from pulling it away.
        near = torch.cdist(self.cells[self.log_heat.argmax(dim=2)], self.cells[None]) <= PEAK_RADIUS
        points = self.log_heat.masked_fill(~near, -torch.inf).softmax(dim=2) @ self.cells
        return torch.cat([points, self.visibility.sigmoid()[..., None]], dim=2)


class KeypointHead(nn.Module):
    def __init__(self, width: int, keypoints: int) -> None:
        super().__init__()
        self.heat = nn.Conv2d(width, keypoints * UPSCALE**2, 1)
        self.evidence = nn.Conv2d(width, keypoints, 1)

    def forward(self, hidden: Tensor) -> Heatmaps:
        heat = pixel_shuffle(self.heat(hidden), UPSCALE)
        evidence = self.evidence(hidden).flatten(2)
        visibility = evidence.logsumexp(dim=2) - math.log(evidence.shape[2])
        return Heatmaps(heat.flatten(2).log_softmax(dim=2), cell_centres(heat.shape[2], heat.device), visibility)
