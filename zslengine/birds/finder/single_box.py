"""The locator of runs that hold no birdness: one box, and one classifier for the whole photo."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from zslengine.birds.finder.box_head import BoxHead

# Below a half, since small birds among leaves score low and turning one away is the worse mistake.
BIRD_FROM = 0.25


class Locator(BoxHead):
    def __init__(self, backbone_width: int, width: int) -> None:
        super().__init__(backbone_width, width)
        self.presence = nn.Linear(2 * backbone_width, 1)

    @torch.no_grad()
    def locate(self, whole: Tensor, patches: Tensor) -> tuple[np.ndarray, float]:
        """One photo's clearest bird: its box relative to the photo, and the probability that it is a bird."""
        box, _, weights = self.propose(patches)[0]
        spot = weights @ patches.flatten(1, 2).to(weights)
        evidence = torch.cat([normalize(whole.to(spot), dim=1), normalize(spot, dim=1)], dim=1)
        return box, self.presence(evidence).sigmoid().item()
