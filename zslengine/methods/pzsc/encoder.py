"""Head to beak's part encoder: a layer on each part's 3x3 region, trained to tell the seen classes apart."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout

from zslengine.core.progress import Progress
from zslengine.encoders.heads import train_head
from zslengine.methods.pzsc.model import PartEncoder
from zslengine.methods.pzsc.spec import PzscSettings

BATCH = 128
LEARNING_RATE = 3e-4
DROPOUT = 0.5


class _Network(nn.Module):
    def __init__(self, parts: int, region_width: int, width: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(parts, region_width, width) / (10 * region_width**0.5))
        self.bias = nn.Parameter(torch.zeros(parts, 1, width))
        self.classifier = nn.Linear(parts * width, classes)

    def forward(self, regions: Tensor) -> Tensor:
        encoded = torch.baddbmm(self.bias, regions.transpose(0, 1), self.weight).relu().transpose(0, 1)
        return self.classifier(dropout(encoded.flatten(1), DROPOUT))


def train_part_encoder(
    regions: np.ndarray,
    labels: np.ndarray,
    settings: PzscSettings,
    *,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> PartEncoder:
    torch.manual_seed(seed)
    classes, targets = torch.as_tensor(labels, device=device).unique(return_inverse=True)
    network = _Network(regions.shape[1], regions.shape[2], settings.encoder_width, len(classes)).to(device)
    train_head(
        network,
        lambda batch: cross_entropy(network(torch.as_tensor(regions[batch], device=device).float()), targets[batch]),
        len(regions),
        name="Part encoder",
        epochs=settings.encoder_epochs,
        learning_rate=LEARNING_RATE,
        progress=progress,
        batch_size=BATCH,
    )
    return PartEncoder(network.weight.detach().cpu().numpy(), network.bias.detach().cpu().numpy())
