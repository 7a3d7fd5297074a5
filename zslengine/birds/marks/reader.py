"""Name each visible part's colour, pattern and shape, with a confidence and the region that supports it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import gelu

from zslengine.birds.marks.colours import palette
from zslengine.birds.marks.evidence import COLOUR_SITES, SITES, Evidence, gather_evidence
from zslengine.birds.marks.vocabulary import COLOURS, MARKS, TRAITS
from zslengine.birds.parts.detector import Detections
from zslengine.core.files import Arrays

COLOUR_MARKS = COLOUR_SITES * len(COLOURS)  # the colours come first in MARKS
SITE_OF_TRAIT = [SITES.index(trait.feature) for trait in TRAITS]
SITE_OF_MARK = [SITES.index(mark.feature) for mark in MARKS]
# The backbone knows the species, so it moves the pixels' log-odds of a colour only part of the way, and up only so far.
BACKBONE_SAY = 0.6
MOST_ADDED = 2.5
# Each site tells the others of its colours through this many numbers.
SUMMARY_WIDTH = 16
BATCH = 512


class Marks(NamedTuple):
    probabilities: np.ndarray  # (photos, marks) of agreeing with the class table; all zero for a trait out of sight
    regions: np.ndarray  # (photos, traits, 4) relative to the crop


class Logits(NamedTuple):
    from_pixels: Tensor  # (photos, colour marks)
    from_all: Tensor  # (photos, marks)

    def combined(self) -> Tensor:
        added = BACKBONE_SAY * (self.from_all[:, :COLOUR_MARKS] - self.from_pixels)
        colours = self.from_pixels + added.clamp(max=MOST_ADDED)
        return torch.cat([colours, self.from_all[:, COLOUR_MARKS:]], dim=1)


class SiteLayer(nn.Linear):
    """Weights that all sites share, with a bias for each."""

    def __init__(self, inputs: int, outputs: int, sites: int) -> None:
        super().__init__(inputs, outputs, bias=False)
        self.site_bias = nn.Parameter(torch.zeros(sites, outputs))

    def forward(self, sites: Tensor) -> Tensor:
        return super().forward(sites) + self.site_bias


class MarkReader(nn.Module):
    centre: Tensor
    spread: Tensor
    calibration: Tensor

    def __init__(self, backbone_width: int, width: int, dropout: float = 0) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(SITES) + 1, backbone_width))
        self.register_buffer("spread", torch.ones(len(SITES) + 1, 1))
        self.register_buffer("calibration", torch.tensor([[1.0], [0.0]]).repeat(1, len(MARKS)))  # slopes and offsets
        self.dropout = nn.Dropout(dropout)
        self.site = SiteLayer(backbone_width, width, len(SITES))
        self.context = nn.Linear(2 * backbone_width, width)
        self.forms = nn.Linear(width, len(MARKS) - COLOUR_MARKS)
        self.pixels = SiteLayer(4 * len(palette()), width, COLOUR_SITES)
        self.pixel_colours = SiteLayer(width, len(COLOURS), COLOUR_SITES)
        self.summary = nn.Linear(width, SUMMARY_WIDTH)
        self.exchange = nn.Linear(COLOUR_SITES * SUMMARY_WIDTH, COLOUR_SITES * SUMMARY_WIDTH)
        self.heard = nn.Linear(SUMMARY_WIDTH, width)
        self.plumage = nn.Linear(COLOUR_SITES * SUMMARY_WIDTH, width)
        self.own_colours = nn.Parameter(torch.zeros(COLOUR_SITES, width, len(COLOURS)))
        self.joined = SiteLayer(2 * width, width, COLOUR_SITES)
        self.colours = SiteLayer(width, len(COLOURS), COLOUR_SITES)

    def standardise_for(self, evidence: Evidence) -> None:
        """A site at a time, since all of a large data set's features in single precision take gigabytes."""
        for site, stored in enumerate([*evidence.features.unbind(dim=1), evidence.whole]):
            features = stored.float()
            self.centre[site] = features.mean(dim=0)
            self.spread[site] = features.var(dim=0).mean().sqrt().clamp(min=1e-3)

    def forward(self, evidence: Evidence) -> Logits:
        features = torch.cat([evidence.features, evidence.whole[:, None]], dim=1).float()
        sites, whole = ((features - self.centre) / self.spread).split(len(SITES), dim=1)
        shares = evidence.visible / evidence.visible.sum(dim=1, keepdim=True).clamp(min=1)
        bird = torch.cat([whole, shares[:, None] @ sites], dim=2)
        form = self._drop(gelu(self.site(self._drop(sites)) + self.context(self._drop(self._drop(bird)))))
        forms = (form[:, SITE_OF_MARK[COLOUR_MARKS:]] * self.forms.weight).sum(dim=2) + self.forms.bias

        colours = evidence.colours.float()
        lighting = shares[:, None, :COLOUR_SITES] @ colours[:, :, 1]  # the whole bird's colours
        histograms = torch.cat([colours.flatten(2), lighting.expand_as(colours[:, :, 1])], dim=2)
        pixels = gelu(self.pixels(histograms.sqrt()))
        from_pixels = self.pixel_colours(pixels)

        summaries = (self.summary(pixels) * evidence.visible[:, :COLOUR_SITES, None]).flatten(1)
        others = (
            self.heard(self.exchange(summaries).unflatten(1, (COLOUR_SITES, -1))) + self.plumage(summaries)[:, None]
        )
        joined = gelu(self.joined(torch.cat([pixels, form[:, :COLOUR_SITES]], dim=2)) + others)
        added = self.colours(joined) + torch.einsum("psw,swc->psc", joined, self.own_colours)
        return Logits(from_pixels.flatten(1), torch.cat([(from_pixels + added).flatten(1), forms], dim=1))

    def _drop(self, features: Tensor) -> Tensor:
        """Hide the same channels at every site, or one site would give away what another lacks."""
        return features * self.dropout(torch.ones_like(features[:, :1]))

    @torch.no_grad()
    def logits(self, evidence: Evidence) -> Tensor:
        """(photos, marks), before calibration."""
        batches = (evidence.take(slice(start, start + BATCH)) for start in range(0, len(evidence.whole), BATCH))
        return torch.cat([self(batch).combined() for batch in batches])

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        slopes, offsets = self.calibration
        return ((slopes * self.logits(evidence) + offsets).sigmoid() * evidence.visible[:, SITE_OF_MARK]).cpu().numpy()

    def read(self, images: Sequence[Image.Image], whole: Tensor, patches: Tensor, detections: Detections) -> Marks:
        """`images` are the birds' crops, and `whole` and `patches` the backbone's features of them."""
        evidence = gather_evidence(images, whole, patches.to(self.centre.device), detections)
        return Marks(self.probabilities(evidence), evidence.regions[:, SITE_OF_TRAIT].cpu().numpy())

    def arrays(self) -> Arrays:
        return {name: value.half().cpu().numpy() for name, value in self.state_dict().items()}

    @classmethod
    def restore(cls, arrays: Arrays, device: torch.device) -> "MarkReader":
        width, backbone_width = arrays["site.weight"].shape
        reader = cls(backbone_width, width)
        reader.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        return reader.to(device).eval()
