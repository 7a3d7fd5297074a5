"""Find a cropped bird's keypoints and part boxes. The heatmaps propose regions; both heads share one trunk."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zslengine.birds.parts.keypoints import KeypointHead
from zslengine.birds.parts.regions import RegionHead, moved
from zslengine.data.anatomy import Anatomy, is_present
from zslengine.encoders.heads import PatchHead

# A part's proposals: the box around its keypoints, and that box moved left, right, up and down.
SHIFTS = 0.1 * torch.tensor([[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]]).tile(2)
# In training the edges move at random instead, some far enough to make background.
TRAINING_SPREADS = torch.tensor([0, 0.1, 0.25, 0.4])[:, None]


class Detections(NamedTuple):
    """Relative to the crop, with a confidence last."""

    keypoints: np.ndarray  # (photos, keypoints, 3)
    proposed: np.ndarray  # (photos, parts, 5) the boxes around the keypoints
    parts: np.ndarray  # (photos, parts, 5)


class PartDetector(PatchHead):
    def __init__(self, backbone_width: int, width: int, anatomy: Anatomy) -> None:
        super().__init__(backbone_width, width)
        self.anatomy = anatomy
        self.keypoints = KeypointHead(width, len(anatomy.keypoints))
        self.regions = RegionHead(width, len(anatomy.parts))

    def loss(self, patches: Tensor, annotated: np.ndarray, birds: np.ndarray) -> Tensor:
        trunk = self.encode(patches)
        heatmaps = self.keypoints(trunk)
        proposed, truth = (
            torch.as_tensor(self.anatomy.part_boxes(keypoints, birds)).to(trunk)
            for keypoints in (heatmaps.keypoints().cpu().numpy(), annotated)
        )
        noise = TRAINING_SPREADS * torch.randn(*proposed.shape[:2], len(TRAINING_SPREADS), 4)
        proposals = moved(proposed[:, :, None, :4], noise.to(trunk)).flatten(1, 2)
        return heatmaps.loss(torch.as_tensor(annotated).to(trunk)) + self.regions.loss(trunk, proposals, truth)

    @torch.no_grad()
    def detect(self, patches: Tensor, birds: np.ndarray) -> Detections:
        """`birds` are the crops' boxes in pixels."""
        trunk = self.encode(patches)
        keypoints = self.keypoints(trunk).keypoints().cpu().numpy()
        proposed = self.anatomy.part_boxes(keypoints, birds)
        proposals = moved(torch.as_tensor(proposed[:, :, None, :4]).to(trunk), SHIFTS.to(trunk))
        parts = self.regions.choose(trunk, proposals).cpu().numpy()
        parts[..., 4] *= is_present(proposed)  # hidden keypoints propose nothing
        return Detections(keypoints, proposed, parts)
