"""Find the bird in a whole photo, or say that there is none."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize
from torchvision.ops import box_iou, generalized_box_iou_loss

from zslengine.core.progress import Progress
from zslengine.core.settings.detectors import LocatorSettings
from zslengine.vision.cache import CachedFeatures
from zslengine.vision.heads import PatchHead, cell_centres, train_head

BIRD_FROM = 0.5
SAME_BIRD_IOU = 0.5
PRESENCE_INVERSE_PENALTY = 100


class Locator(PatchHead):
    """Each patch votes for a box around itself. A linear model on the whole-photo feature says if it is a bird."""

    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__(backbone_width, width)
        self.vote = nn.Conv2d(width, 5, 1)
        self.presence = nn.Linear(backbone_width, 1)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each patch's logit of being central to the bird, its box (photos, cells, 4), and the cells' centres."""
        votes = self.vote(self.encode(patches)).flatten(2).transpose(1, 2)
        cells = cell_centres(patches.shape[1], votes.device)
        reach = votes[..., 1:].sigmoid()
        return votes[..., 0], torch.cat([cells - reach[..., :2], cells + reach[..., 2:]], dim=2), cells

    def loss(self, patches: Tensor, annotated: Tensor) -> Tensor:
        logits, boxes, cells = self(patches)
        low, high = annotated[:, None, :2], annotated[:, None, 2:]
        # A Gaussian rather than a mask, so that a bird smaller than a patch still has a target.
        spread = ((high - low) / 4).clamp(min=0.5 / patches.shape[1])
        central = (-((cells - (low + high) / 2) / spread).square().sum(dim=2) / 2).exp()
        misfit = generalized_box_iou_loss(boxes, annotated[:, None].expand_as(boxes))
        placement = ((central * misfit).sum(dim=1) / central.sum(dim=1)).mean()
        return placement + binary_cross_entropy_with_logits(logits, central)

    @torch.no_grad()
    def locate(self, patches: Tensor) -> np.ndarray:
        """(photos, 4): boxes relative to the photo. Of several birds, the clearest wins."""
        logits, boxes, _ = self(patches)
        found = []
        for weights, votes in zip(logits.sigmoid().square(), boxes.clamp(0, 1), strict=True):
            agreement = (box_iou(votes, votes) >= SAME_BIRD_IOU) * weights  # (cells, cells)
            backers = agreement[agreement.sum(dim=1).argmax()]
            found.append(backers @ votes / backers.sum())
        return torch.stack(found).cpu().numpy()

    @torch.no_grad()
    def bird_score(self, whole: Tensor) -> np.ndarray:
        return self.presence(normalize(whole.to(self.presence.weight), dim=1)).sigmoid()[:, 0].cpu().numpy()


def train_locator(
    birds: CachedFeatures,
    boxes: np.ndarray,
    not_birds: Tensor,
    settings: LocatorSettings,
    *,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> Locator:
    """`boxes` are relative to the views in `birds`; `not_birds` are whole-photo features."""
    torch.manual_seed(seed)
    locator = Locator(not_birds.shape[1], settings.width).to(device)
    targets = torch.as_tensor(boxes, dtype=torch.float32, device=device)

    def loss_of(batch: Sequence[int]) -> Tensor:
        patches, annotated = birds.patches(batch), targets[list(batch)]
        if torch.rand(()) < 0.5:  # mirroring the patches is free, where mirroring the photo costs a backbone pass
            patches = patches.flip(2)
            annotated = torch.stack([1 - annotated[:, 2], annotated[:, 1], 1 - annotated[:, 0], annotated[:, 3]], dim=1)
        return locator.loss(patches, annotated)

    train_head(
        locator,
        loss_of,
        len(birds),
        name="Bird locator",
        epochs=settings.epochs,
        learning_rate=settings.learning_rate,
        progress=progress,
    )
    presence = LogisticRegression(C=PRESENCE_INVERSE_PENALTY, class_weight="balanced", max_iter=1000).fit(
        normalize(torch.cat([birds.whole(), not_birds]), dim=1).numpy(), [1] * len(birds) + [0] * len(not_birds)
    )
    locator.presence.load_state_dict(
        {"weight": torch.tensor(presence.coef_), "bias": torch.tensor(presence.intercept_)}
    )
    return locator
