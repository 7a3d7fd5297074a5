"""Teach the colour marks what each training photo's own captions say."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from zslengine.birds.marks.vocabulary import COLOURS, FEATURES
from zslengine.core.progress import Progress
from zslengine.encoders.heads import train_head
from zslengine.methods.reader.caption_colours import (
    FAMILIES,
    CaptionColours,
    by_family,
    colour_inputs,
    colours_of,
    common_marks,
)

EPOCHS, BATCH, LEARNING_RATE = 15, 128, 3e-2
MOST_VOTES = 3
# People mostly name striking colours. For the rest, the marks' own answer has this many votes.
OWN_VOTES = 0.1
# Few captions give a purple nape, so most of the weight is in what all sites share.
OWN_SHARE, CROSSED_SHARE = 0.3, 0.02


class _Colours(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sites, inputs, families = len(FEATURES), 2 * len(COLOURS), len(FAMILIES)
        self.shared = nn.Parameter(0.1 * torch.randn(inputs, 1, families))
        self.neighbours = nn.Parameter(torch.eye(sites)[:, None, :, None])
        self.own = nn.Parameter(torch.zeros(sites, inputs, 1, families))
        self.crossed = nn.Parameter(torch.zeros(sites, inputs, sites, families))
        self.bias = nn.Parameter(torch.zeros(sites, families))

    def weights(self) -> Tensor:
        itself = torch.eye(len(FEATURES))[:, None, :, None]
        return self.neighbours * self.shared + OWN_SHARE * itself * self.own + CROSSED_SHARE * self.crossed


def train_colours(probabilities: np.ndarray, votes: np.ndarray, seed: int, progress: Progress) -> CaptionColours:
    """`votes` is (photos, features, families)."""
    torch.manual_seed(seed)
    network, inputs = _Colours(), torch.from_numpy(colour_inputs(probabilities))
    most, own = votes.max(axis=2, keepdims=True), by_family(colours_of(probabilities))
    agrees, weight = (2 * votes / most.clip(min=1e-6) - 0.5).clip(0, 1), most.clip(max=MOST_VOTES)
    targets = torch.from_numpy((weight * agrees + OWN_VOTES * own) / (weight + OWN_VOTES)).float()
    weights = torch.from_numpy((weight + OWN_VOTES) * own.any(axis=2, keepdims=True)).float()

    def loss_of(rows: list[int]) -> Tensor:
        logits = torch.tensordot(inputs[rows], network.weights(), 2) + network.bias
        return binary_cross_entropy_with_logits(logits, targets[rows], weights[rows])

    train_head(
        network, loss_of, len(inputs), name="Colours", epochs=EPOCHS, learning_rate=LEARNING_RATE,
        progress=progress, batch_size=BATCH,
    )  # fmt: skip
    colours = CaptionColours(network.weights().detach().numpy(), network.bias.detach().numpy(), np.empty(0))
    return replace(colours, common=common_marks(colours(probabilities)))
