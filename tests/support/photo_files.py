"""One picture, saved in the ways that cameras and editors save it."""

import io

import numpy as np
from PIL import ExifTags, Image

import zslengine.data.photos  # noqa: F401  (registers the HEIC encoder)


def saved(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def _sideways(image, file_format, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), file_format, exif=exif.tobytes(), **options)


def _with_hidden_corner(image):
    """A small transparent corner, whose hidden pixels are black."""
    pixels = np.array(image.convert("RGBA"))
    pixels[:2, :2] = 0
    return saved(Image.fromarray(pixels), "PNG")


def _sixteen_bit(image, order):
    return saved(Image.fromarray((np.asarray(image.convert("L"), np.uint16) * 257).astype(order)), "TIFF")


IN_COLOUR = {
    "rotated JPEG": lambda image: _sideways(image, "JPEG", quality=95),
    "rotated PNG": lambda image: _sideways(image, "PNG"),
    "rotated TIFF": lambda image: _sideways(image, "TIFF"),
    "rotated compressed TIFF": lambda image: _sideways(image, "TIFF", compression="tiff_lzw"),
    "rotated HEIC": lambda image: _sideways(image, "HEIF", quality=95),
    "rotated WebP": lambda image: _sideways(image, "WEBP", quality=95),
    "rotated AVIF": lambda image: _sideways(image, "AVIF", quality=95),
    "HEIC": lambda image: saved(image, "HEIF", quality=95),
    "WebP": lambda image: saved(image, "WEBP", quality=95),
    "AVIF": lambda image: saved(image, "AVIF", quality=95),
    "transparent PNG": _with_hidden_corner,
    "CMYK JPEG": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "CMYK TIFF": lambda image: saved(image.convert("CMYK"), "TIFF"),
    "unusable colour profile": lambda image: saved(image, "PNG", icc_profile=b"not a profile"),
}
IN_GREY = {
    "grey JPEG": lambda image: saved(image.convert("L"), "JPEG", quality=95),
    "16-bit TIFF": lambda image: _sixteen_bit(image, "<u2"),
    "big-endian 16-bit TIFF": lambda image: _sixteen_bit(image, ">u2"),
    "floating-point TIFF": lambda image: saved(
        Image.fromarray(np.asarray(image.convert("L"), np.float32) / 255), "TIFF"
    ),
}


def side_by_side(*files, side=448):
    pair = Image.new("RGB", (side * len(files), side))
    for place, file in enumerate(files):
        pair.paste(Image.open(file).resize((side, side)), (place * side, 0))
    return pair
