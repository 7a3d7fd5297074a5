"""Teach the space of looks to tell, from a caption, which photo of a batch it was written about."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, normalize

from zslengine.core.progress import Progress
from zslengine.encoders.heads import train_head
from zslengine.methods.reader.matching.looks import LooksSpace

WIDTH, BATCH, LEARNING_RATE, DROPOUT = 64, 128, 1e-2, 0.2
SHARPNESS = 12
FEWEST_USES = 8


def train_looks(
    photos: np.ndarray, captions: Sequence[Sequence[Mapping[str, float]]], epochs: int, seed: int, progress: Progress
) -> LooksSpace:
    """`captions` has the tokens of each caption of each photo."""
    uses = Counter(token for own in captions for caption in own for token in caption)
    rows = {token: row for row, token in enumerate(sorted(token for token in uses if uses[token] >= FEWEST_USES))}
    kept = [[[rows[token] for token in each if token in rows and each[token] > 0] for each in own] for own in captions]
    numbers = [torch.tensor([row for caption in own for row in caption], dtype=torch.long) for own in kept]
    lengths = [torch.tensor([len(caption) for caption in own], dtype=torch.long) for own in kept]
    torch.manual_seed(seed)
    texts, projection = nn.EmbeddingBag(len(rows), WIDTH, mode="sum"), nn.Linear(photos.shape[1], WIDTH, bias=False)
    nn.init.normal_(texts.weight, std=0.02)
    features = torch.from_numpy(photos).float()

    def loss_of(batch: list[int]) -> Tensor:
        sizes = torch.cat([lengths[row] for row in batch])
        said = normalize(texts(torch.cat([numbers[row] for row in batch]), sizes.cumsum(dim=0) - sizes), dim=1)
        shown = normalize(projection(dropout(features[batch], DROPOUT)), dim=1)
        owners = torch.repeat_interleave(torch.tensor([len(lengths[row]) for row in batch]))
        return cross_entropy(SHARPNESS * said @ shown.T, owners)

    train_head(
        nn.ModuleList([texts, projection]), loss_of, len(photos), name="Captions", epochs=epochs,
        learning_rate=LEARNING_RATE, progress=progress, batch_size=BATCH,
    )  # fmt: skip
    return LooksSpace(list(rows), texts.weight.detach().numpy(), projection.weight.detach().numpy().T)
