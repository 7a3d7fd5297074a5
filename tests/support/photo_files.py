"""One picture, saved in the ways that cameras and editors save it."""

import io
import struct
import zlib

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


def as_dng(image, *, orientation=1):
    """As cameras lay RAW out: a thumbnail first, and the sensor's mosaic in a directory below it."""
    light = ((np.asarray(image) / 255) ** 2.2 * 65535).astype("<u2")
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    thumbnail, sensor = image.resize((16, 12)).tobytes(), mosaic.tobytes()
    sensor_at = 8 + len(thumbnail)
    below_at = sensor_at + len(sensor)
    below = _directory(
        below_at,
        {254: 0, 256: image.width, 257: image.height, 258: 16, 259: 1, 262: 32803, 273: sensor_at, 277: 1}
        | {278: image.height, 279: len(sensor), 33421: (2, 2), 33422: bytes([0, 1, 1, 2]), 50717: 65535},
    )
    first_at = below_at + len(below)
    first = _directory(
        first_at,
        {254: 1, 256: 16, 257: 12, 258: (8, 8, 8), 259: 1, 262: 2, 271: "Test", 272: "Camera", 273: 8}
        | {274: orientation, 277: 3, 278: 12, 279: len(thumbnail), 330: below_at, 50706: bytes([1, 4, 0, 0])}
        | {50728: (1, 1, 1)},  # the white balance
    )
    return b"II*\0" + struct.pack("<I", first_at) + thumbnail + sensor + below + first


def _directory(at, tags):
    entries, extra = b"", b""
    for tag, value in sorted(tags.items()):
        if isinstance(value, int):
            kind, count, content = 4, 1, struct.pack("<I", value)
        elif isinstance(value, tuple):
            kind, count, content = 3, len(value), struct.pack(f"<{len(value)}H", *value)
        else:
            content = value if isinstance(value, bytes) else value.encode() + b"\0"
            kind, count = 1 if isinstance(value, bytes) else 2, len(content)
        if len(content) > 4:
            content, extra = struct.pack("<I", at + 6 + 12 * len(tags) + len(extra)), extra + content.ljust(8, b"\0")
        entries += struct.pack("<HHI4s", tag, kind, count, content)
    return struct.pack("<H", len(tags)) + entries + bytes(4) + extra


def exif_of(tags):
    """With whatever types the values have, right or wrong."""
    return b"Exif\0\0II*\0" + struct.pack("<I", 8) + _directory(8, tags)


def with_segment(jpeg, marker, body):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[2:]


def with_chunk(png, kind, body, *, checksum=None):
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum or zlib.crc32(kind + body))
    return png[:33] + chunk + png[33:]
