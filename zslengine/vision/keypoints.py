"""Find a cropped bird's 15 keypoints, as heatmaps over the backbone's patches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pixel_shuffle

from zslengine.core.progress import Progress
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.data.parts import KEYPOINTS
from zslengine.vision.cache import CachedFeatures
from zslengine.vision.heads import PatchHead, cell_centres, train_head

UPSCALE = 2
TARGET_SPREAD = 0.03  # of the crop's side
PEAK_RADIUS = 0.12


class KeypointHead(PatchHead):
    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__(backbone_width, width)
        self.heat = nn.Conv2d(width, len(KEYPOINTS) * UPSCALE**2, 1)
        self.evidence = nn.Conv2d(width, len(KEYPOINTS), 1)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities (photos, keypoints, cells), the cells' centres, and visibility logits."""
        hidden = self.encode(patches)
        heat = pixel_shuffle(self.heat(hidden), UPSCALE)
        evidence = self.evidence(hidden).flatten(2)
        visibility = evidence.logsumexp(dim=2) - np.log(evidence.shape[2])
        return heat.flatten(2).log_softmax(dim=2), cell_centres(heat.shape[2], heat.device), visibility

    def loss(self, patches: Tensor, annotated: Tensor) -> Tensor:
        log_heat, cells, visibility = self(patches)
        visible = annotated[..., 2]
        target = (-torch.cdist(annotated[..., :2], cells[None]).square() / (2 * TARGET_SPREAD**2)).softmax(dim=2)
        placement = (-(target * log_heat).sum(dim=2) * visible).sum() / visible.sum().clamp(min=1)
        return placement + binary_cross_entropy_with_logits(visibility, visible)

    @torch.no_grad()
    def detect(self, patches: Tensor) -> np.ndarray:
        """(photos, keypoints, 3): x and y relative to the crop, and the chance of being visible."""
        log_heat, cells, visibility = self(patches)
        # Averaging only near the peak keeps a second mode, such as the other leg, from pulling it away.
        near = torch.cdist(cells[log_heat.argmax(dim=2)], cells[None]) <= PEAK_RADIUS
        points = log_heat.masked_fill(~near, -torch.inf).softmax(dim=2) @ cells
        return torch.cat([points, visibility.sigmoid()[..., None]], dim=2).cpu().numpy()


def train_keypoint_head(
    features: CachedFeatures,
    rows: Sequence[int],
    annotated: np.ndarray,
    settings: DetectorSettings,
    *,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> KeypointHead:
    """`annotated` holds the keypoints of `rows` alone, relative to their crops."""
    torch.manual_seed(seed)
    head = KeypointHead(features.patches(rows[:1]).shape[-1], settings.width).to(device)
    targets = torch.as_tensor(annotated, dtype=torch.float32, device=device)
    train_head(
        head,
        lambda batch: head.loss(features.patches([rows[example] for example in batch]), targets[batch]),
        len(rows),
        name="Keypoint head",
        epochs=settings.epochs,
        learning_rate=settings.learning_rate,
        progress=progress,
    )
    return head
