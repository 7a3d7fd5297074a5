"""Give a region of a photo another colour and keep its shading, to teach and to test that marks follow the pixels."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

Levels = np.ndarray | float  # from 0 to 1, for each pixel of a region or for all alike


class Paint(NamedTuple):
    hue: float  # in degrees
    saturation: float
    brightness: float


# The two ends of what is plainly each colour, in HSV.
PAINTS = {
    "red": (Paint(-12, 0.65, 0.5), Paint(6, 1, 1)),
    "orange": (Paint(22, 0.75, 0.85), Paint(34, 1, 1)),
    "yellow": (Paint(48, 0.55, 0.7), Paint(62, 1, 1)),
    "green": (Paint(95, 0.35, 0.3), Paint(160, 1, 0.95)),
    "blue": (Paint(190, 0.4, 0.35), Paint(248, 1, 1)),
    "purple": (Paint(266, 0.35, 0.3), Paint(300, 1, 0.9)),
    "pink": (Paint(315, 0.3, 0.8), Paint(338, 0.75, 1)),
}
# Turning the hue of a duller or darker region than this makes no colour that anyone would name.
TURNS_FROM = Paint(0, 0.35, 0.35)
# These keep their names when dark or dull. Dark orange, for one, is brown.
TURNABLE_TO = ("green", "blue", "purple")


def mix_paint(colour: str, random: np.random.Generator) -> Paint:
    return Paint(*random.uniform(*PAINTS[colour]))


def region_mask(size: tuple[int, int], box: np.ndarray, *, ellipse: bool) -> np.ndarray:
    """(height, width) flags for a box relative to the image, or for the ellipse in it."""
    mask = Image.new("1", size)
    corners = np.sort(box[:4].reshape(2, 2), axis=0) * np.subtract(size, 1)
    draw = ImageDraw.Draw(mask)
    draw.point(corners.mean(axis=0).tolist(), fill=1)  # a tiny ellipse draws nothing
    (draw.ellipse if ellipse else draw.rectangle)(corners.ravel().tolist(), fill=1)
    return np.asarray(mask)


def tinted(image: Image.Image, mask: np.ndarray, paint: Paint) -> Image.Image:
    """The region takes the paint's hue and saturation, and its brightness on average. Black and white take it too."""
    brightness = _hsv(image, mask)[:, 2]
    shading = brightness - brightness.mean()
    return _with_hsv(image, mask, paint.hue / 360, paint.saturation, paint.brightness + 0.6 * shading)


def hue_turned(image: Image.Image, mask: np.ndarray, hue: float) -> Image.Image:
    """Turn every hue of the region alike, so that their mean becomes `hue`."""
    hues, saturation, brightness = _hsv(image, mask).T
    mean = np.angle((saturation * brightness * np.exp(2j * np.pi * hues)).sum()) / (2 * np.pi)
    return _with_hsv(image, mask, hues - mean + hue / 360, saturation, brightness)


def can_turn(image: Image.Image, mask: np.ndarray) -> bool:
    """Whether the region has one clear hue to turn."""
    hues, saturation, brightness = _hsv(image, mask).T
    shared_saturation = abs((saturation * np.exp(2j * np.pi * hues)).mean())
    return bool(shared_saturation >= TURNS_FROM.saturation and np.median(brightness) >= TURNS_FROM.brightness)


def _hsv(image: Image.Image, mask: np.ndarray) -> np.ndarray:
    return np.asarray(image.convert("HSV"))[mask] / 255


def _with_hsv(image: Image.Image, mask: np.ndarray, hue: Levels, saturation: Levels, brightness: Levels) -> Image.Image:
    levels = 255 * np.stack(np.broadcast_arrays(hue % 1, saturation, brightness), axis=1).clip(0, 1)
    region = Image.frombytes("HSV", (len(levels), 1), levels.round().astype(np.uint8).tobytes())
    pixels = np.array(image)
    pixels[mask] = np.asarray(region.convert("RGB"))[0]
    return Image.fromarray(pixels)
