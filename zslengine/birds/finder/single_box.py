"""The locator of runs that hold no birdness: one box, and one classifier for the whole photo."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from zslengine.birds.finder.box_head import BoxHead

# Below a half, since small birds among leaves score low and turning one away is the worse mistake.
BIRD_FROM = 0.25


class Located(NamedTuple):
    boxes: np.ndarray  # (1, 4) relative to the photo
    evidence: Tensor  # (1, 2 * backbone width): the whole photo's feature, and that of the likeliest spot


class Locator(BoxHead):
    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__(backbone_width, width)
        self.presence = nn.Linear(2 * backbone_width, 1)

    def locate(self, whole: Tensor, patches: Tensor) -> Located:
        """For one photo. Of several birds, the clearest wins."""
        box, _, backers = self.propose(patches)[0]
        spot = backers @ patches.flatten(1, 2).to(backers)
        return Located(box[None], torch.cat([normalize(whole.to(spot), dim=1), normalize(spot, dim=1)], dim=1))

    @torch.no_grad()
    def bird_score(self, located: Located) -> np.ndarray:
        return self.presence(located.evidence).sigmoid()[:, 0].cpu().numpy()
