"""Painted plumage, mixed into a site's colours in training so that pixels win where they contradict the species."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import one_hot

from zslengine.birds.marks.colours import palette_shares
from zslengine.birds.marks.recolouring import PAINTS, TURNABLE_TO, can_turn, hue_turned, mix_paint, tinted
from zslengine.birds.marks.vocabulary import COLOURS

SWATCH_SIDE = 10
# Paint over more of a site than this gives it the paint's colour. Less is a spill from a neighbouring part.
COVERS_FROM = 0.5


class Swatches(NamedTuple):
    shares: Tensor  # (swatches, bins)
    colours: Tensor  # (swatches, colours), one-hot

    def paint(self, colours: Tensor, targets: Tensor, share: float) -> tuple[Tensor, Tensor]:
        """Paint `share` of the sites, and spill on as many. `targets` are (photos, colour sites, colours)."""
        photos, sites = targets.shape[:2]
        chosen = torch.randint(len(self.shares), (photos, 1)).to(targets.device)
        fate, cover, core, around = torch.rand(4, photos, sites).to(targets)
        covered, spilt = fate < share, fate > 1 - share
        cover = covered * (1 - (1 - COVERS_FROM) * cover.square()) + spilt * COVERS_FROM * cover
        core = torch.where(covered, cover.lerp(torch.ones_like(core), core), cover * core)
        amounts = torch.stack([core, cover, around * (covered | spilt)], dim=2)[..., None]
        painted = colours.float().lerp(self.shares[chosen][:, :, None], amounts)
        return painted, torch.where(covered[..., None], self.colours[chosen], targets)


def cut_plumage(image: Image.Image, parts: np.ndarray, random: np.random.Generator) -> Image.Image:
    """The middle of one of the three most confident parts, shrunk to a swatch."""
    low, high = parts[random.choice(parts[:, 4].argsort()[-3:]), :4].reshape(2, 2) * image.size
    middle, reach = (low + high) / 2, np.maximum((high - low) / 4, 1)
    piece = image.crop((*(middle - reach), *(middle + reach)))
    return piece.resize((SWATCH_SIDE, SWATCH_SIDE), Image.Resampling.BOX)


def paint_swatches(plumage: Iterable[Image.Image], random: np.random.Generator, device: torch.device) -> Swatches:
    """Give each piece of a training photo one of the paints."""
    everywhere = np.ones((SWATCH_SIDE, SWATCH_SIDE), bool)
    painted, labels = [], []
    for piece in plumage:
        colour = str(random.choice(list(PAINTS)))
        paint = mix_paint(colour, random)
        turn = colour in TURNABLE_TO and can_turn(piece, everywhere)
        painted.append(hue_turned(piece, everywhere, paint.hue) if turn else tinted(piece, everywhere, paint))
        labels.append(COLOURS.index(colour))
    shares = palette_shares(torch.from_numpy(np.array(painted)).float()).mean(dim=(1, 2))
    return Swatches(shares.to(device), one_hot(torch.tensor(labels), len(COLOURS)).float().to(device))
