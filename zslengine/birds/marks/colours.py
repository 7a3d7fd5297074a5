"""Pixels as shares of a fixed palette, since the backbone is nearly colour-blind."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import linear

_RGB_TO_XYZ = ((0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505))
_LIGHTNESS_STEP = 20
_CHROMA_STEP = 3.0  # on the square root of chroma
_SHARPNESS = 3


def to_lab(pixels: Tensor) -> Tensor:
    """CIELAB under D65, from sRGB values of 0 to 255 on the last axis."""
    levels = pixels / 255
    light = torch.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    matrix = levels.new_tensor(_RGB_TO_XYZ)
    xyz = light @ (matrix / matrix.sum(dim=1, keepdim=True)).T
    x, y, z = torch.where(xyz > 0.008856, xyz ** (1 / 3), 7.787 * xyz + 16 / 116).unbind(dim=-1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], dim=-1)


def _palette_position(pixels: Tensor) -> Tensor:
    """Lab in steps of the palette. Dull colours are spread out, as buff, olive, grey and brown all lie there."""
    lightness, opponents = to_lab(pixels).split([1, 2], dim=-1)
    stretched = opponents / (opponents.norm(dim=-1, keepdim=True) + 4).sqrt()
    return torch.cat([lightness / _LIGHTNESS_STEP, stretched / _CHROMA_STEP], dim=-1)


@cache
def palette() -> Tensor:
    """(bins, 3): the whole-numbered positions that sRGB reaches."""
    levels = torch.arange(0, 256, 51.0)
    return _palette_position(torch.cartesian_prod(levels, levels, levels)).round().unique(dim=0)


def palette_shares(pixels: Tensor) -> Tensor:
    """(..., bins): each pixel divided among the palette's nearest colours."""
    position, centres = _palette_position(pixels), palette().to(pixels.device)
    # The squared distance, less the pixel's own squared length, which a softmax ignores.
    closeness = linear(position, 2 * _SHARPNESS * centres, -_SHARPNESS * centres.square().sum(dim=1))
    return floored_softmax(closeness)


def floored_softmax(scores: Tensor) -> Tensor:
    """Over the last axis. The floor avoids denormal numbers, which are many times slower."""
    return scores.clamp(min=scores.amax(dim=-1, keepdim=True) - 20).softmax(dim=-1)
