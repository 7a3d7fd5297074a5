"""Find the bird in a whole photo, or say that there is none."""

from collections.abc import Sequence
from typing import NamedTuple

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

# Below a half, since small birds among leaves score low and turning one away is the worse mistake.
BIRD_FROM = 0.25
SAME_BIRD_IOU = 0.5
# How far past the voted box an edge may lie, as a share of that box's side.
EDGE_REACH = 0.4
PRESENCE_INVERSE_PENALTY = 100


class Located(NamedTuple):
    boxes: np.ndarray  # (photos, 4) relative to the photo
    evidence: Tensor  # (photos, 2 * backbone width): the whole photo's feature, and that of the likeliest spot


class Locator(PatchHead):
    """Patches vote for a box around themselves, which picks one bird. Those at its outline then place each edge."""

    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__(backbone_width, width)
        self.vote = nn.Conv2d(width, 5, 1)
        self.edge = nn.Conv2d(width, 8, 1)
        self.presence = nn.Linear(2 * backbone_width, 1)

    def _votes(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """Each patch's logit of being central to the bird, and its box (photos, cells, 4)."""
        votes = self.vote(hidden).flatten(2).mT
        cells, reach = cell_centres(hidden.shape[2], hidden.device), votes[..., 1:].sigmoid()
        return votes[..., 0], torch.cat([cells - reach[..., :2], cells + reach[..., 2:]], dim=2)

    def _edges(self, hidden: Tensor, rough: Tensor) -> Tensor:
        """(photos, 4). Only patches near the `rough` box have a say, so that another bird cannot stretch it."""
        side, cells = hidden.shape[2], cell_centres(hidden.shape[2], hidden.device)
        logits, offsets = self.edge(hidden).flatten(2).mT.chunk(2, dim=2)
        low, high = rough[:, None, :2], rough[:, None, 2:]
        margin = EDGE_REACH * (high - low) + 1 / side
        near = ((cells >= low - margin) & (cells <= high + margin)).all(dim=2, keepdim=True)
        return (logits.masked_fill(~near, -torch.inf).softmax(dim=1) * (cells.tile(2) + offsets / side)).sum(dim=1)

    def loss(self, patches: Tensor, annotated: Tensor) -> Tensor:
        hidden = self.encode(patches)
        logits, boxes = self._votes(hidden)
        low, high = annotated[:, None, :2], annotated[:, None, 2:]
        # A Gaussian rather than a mask, so that a bird smaller than a patch still has a target.
        spread = ((high - low) / 4).clamp(min=0.5 / patches.shape[1])
        offsets = cell_centres(patches.shape[1], hidden.device) - (low + high) / 2
        central = (-(offsets / spread).square().sum(dim=2) / 2).exp()
        misfit = generalized_box_iou_loss(boxes, annotated[:, None].expand_as(boxes))
        placement = ((central * misfit).sum(dim=1) / central.sum(dim=1)).mean()
        outline = ((self._edges(hidden, annotated) - annotated).abs() / spread[:, 0].tile(2)).mean()
        return placement + outline + binary_cross_entropy_with_logits(logits, central)

    @torch.no_grad()
    def locate(self, whole: Tensor, patches: Tensor) -> Located:
        """Of several birds, the clearest wins."""
        hidden = self.encode(patches)
        logits, boxes = self._votes(hidden)
        rough, spots = [], []
        for weights, votes, features in zip(logits.sigmoid().square(), boxes.clamp(0, 1), patches, strict=True):
            agreement = (box_iou(votes, votes) >= SAME_BIRD_IOU) * weights  # (cells, cells)
            backers = agreement[agreement.sum(dim=1).argmax()]
            rough.append(backers @ votes / backers.sum())
            spots.append(backers @ features.flatten(0, 1).to(backers))
        voted = torch.stack(rough)
        edges = self._edges(hidden, voted).clamp(0, 1)
        has_area = (edges[:, 2:] > edges[:, :2]).all(dim=1, keepdim=True)
        evidence = torch.cat([normalize(whole.to(voted), dim=1), normalize(torch.stack(spots), dim=1)], dim=1)
        return Located(edges.where(has_area, voted).cpu().numpy(), evidence)

    def locate_all(self, features: CachedFeatures) -> Located:
        found = [self.locate(whole[None], features.patches([row])) for row, whole in enumerate(features.whole())]
        return Located(np.vstack([one.boxes for one in found]), torch.cat([one.evidence for one in found]))

    @torch.no_grad()
    def bird_score(self, located: Located) -> np.ndarray:
        return self.presence(located.evidence).sigmoid()[:, 0].cpu().numpy()


def train_locator(
    birds: CachedFeatures,
    boxes: np.ndarray,
    not_birds: CachedFeatures,
    settings: LocatorSettings,
    *,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> Locator:
    """`boxes` are relative to the views in `birds`."""
    torch.manual_seed(seed)
    locator = Locator(birds.patches([0]).shape[-1], settings.width).to(device)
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
    evidence = torch.cat([locator.locate_all(features).evidence for features in (birds, not_birds)])
    presence = LogisticRegression(C=PRESENCE_INVERSE_PENALTY, class_weight="balanced", max_iter=1000).fit(
        evidence.cpu().numpy(), [1] * len(birds) + [0] * len(not_birds)
    )
    locator.presence.load_state_dict(
        {"weight": torch.tensor(presence.coef_), "bias": torch.tensor(presence.intercept_)}
    )
    return locator
