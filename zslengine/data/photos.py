"""Turn a photo as people have it into upright sRGB pixels."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from zslengine.core.errors import UserError, first_line

MAX_MEGABYTES = 50
MAX_MEGAPIXELS = 120
# Enough for a bird a tenth of the photo wide to fill the backbone's input.
WORKING_SIDE = 2048
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)

Box = Sequence[float] | np.ndarray

pillow_heif.register_heif_opener()
# Pillow's own guard warns well below our limit; decode_photo checks the size before decoding.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Photo:
    """`image` may be shrunk; `size` and all boxes are in pixels of the upright, full-size photo."""

    image: Image.Image
    size: tuple[int, int]

    @property
    def frame(self) -> Box:
        return (0.0, 0.0, float(self.size[0]), float(self.size[1]))

    def around(self, box: Box) -> Box:
        """The box with a margin, as far as the photo allows."""
        margin = 0.08 * max(box[2] - box[0], box[3] - box[1]) + 1
        return np.clip(np.add(box, [-margin, -margin, margin, margin]), 0, np.tile(self.size, 2))

    def cut(self, box: Box) -> Image.Image:
        """Whatever part of the box overruns the photo is black."""
        scale = np.tile(np.divide(self.image.size, self.size), 2)
        x0, y0, x1, y1 = (round(edge) for edge in np.multiply(box, scale))
        return self.image.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)))


def read_photo(path: Path) -> Photo:
    return decode_photo(photo_bytes(path))


def photo_bytes(path: Path) -> bytes:
    """Only as many as it takes to see that a file is over the limit."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise UserError(f"The file cannot be opened: {error.strerror}. Check its path.") from error


def decode_photo(content: bytes) -> Photo:
    if len(content) > MAX_MEGABYTES * 10**6:
        raise UserError(f"The file is over the limit of {MAX_MEGABYTES} MB. Save a smaller copy.")
    try:
        return _decode(Image.open(io.BytesIO(content), formats=FORMATS))
    except UserError:
        raise
    except UnidentifiedImageError as error:
        raise UserError(
            "The file is damaged or is not a photo. Use JPEG, PNG, HEIC, WebP, AVIF, TIFF, BMP or GIF."
        ) from error
    except Exception as error:  # each decoder has exception types of its own
        raise UserError(f"The photo is damaged ({first_line(error)}). Export it again.") from error


def _decode(image: Image.Image) -> Photo:
    width, height = image.size
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise UserError(
            f"The photo is {width} x {height} pixels, over the limit of {MAX_MEGAPIXELS} megapixels. "
            "Save a smaller copy."
        )
    image.draft(None, (WORKING_SIDE // 2, WORKING_SIDE // 2))
    # TIFF and HEIF turn themselves upright as they load, so the tag is read after that.
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS:
        width, height = height, width
    ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
    image = _without_transparency(_eight_bit(image))
    image.thumbnail((WORKING_SIDE, WORKING_SIDE))
    return Photo(_srgb(image, profile), (width, height))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys to white rather than scaling them."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = np.asarray(image, dtype=np.float32)
    white = 1 if image.mode == "F" else 65535
    return Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))


def _without_transparency(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("RGB", "CMYK", "L", "LAB") else image.convert("RGB")


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers, too, ignore a profile that does not fit the pixels
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")
