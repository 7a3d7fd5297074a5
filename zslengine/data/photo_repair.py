"""Open the JPEG, PNG and AVIF files that browsers show and Pillow refuses."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

_JPEG, _PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
_END_OF_IMAGE = b"\xff\xd9"
_SEGMENT = re.compile(rb"\xff([\xc0-\xfe])(..)", re.DOTALL)
_START_OF_SCAN, _COMMENT, _APPLICATION = 0xDA, 0xFE, range(0xE0, 0xF0)
_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_MOST_PIECES = 100_000


class Repaired(NamedTuple):
    content: bytes
    exif: bytes | None = None  # taken out of the content, and kept for its orientation


def repairs(content: bytes) -> Iterator[Repaired]:
    """The mildest comes first."""
    if content.startswith(_JPEG):
        yield Repaired(content + _END_OF_IMAGE)
        yield _bare_jpeg(content + _END_OF_IMAGE)
    elif content.startswith(_PNG):
        yield _bare_png(content)
    elif content[4:11] == b"ftypavi":  # an item of an unknown type is passed over
        yield Repaired(content.replace(b"Exif", b"skip", 1))


def lost_share(image: Image.Image) -> float:
    """Of a JPEG's rows. The decoder paints mid-grey whatever follows the end of the data."""
    right_edge = np.asarray(image.crop((image.width - 1, 0, image.width, image.height)), int).reshape(image.height, -1)
    painted = np.flatnonzero((np.abs(right_edge - 128) > 1).any(axis=1))
    return 1 - (painted[-1] + 1 if len(painted) else 0) / image.height


def _bare_jpeg(content: bytes) -> Repaired:
    kept, exif, at = [_JPEG], None, len(_JPEG)
    for _ in range(_MOST_PIECES):
        if not (segment := _SEGMENT.search(content, at)) or (marker := segment[1][0]) == _START_OF_SCAN:
            break
        at = segment.start(2) + max(int.from_bytes(segment[2]), 2)
        body = content[segment.end() : at]
        if body.startswith(b"Exif\0"):
            exif = exif or body
        names_colour_space = body.startswith(b"Adobe") and len(body) >= 12
        if names_colour_space or (marker not in _APPLICATION and marker != _COMMENT):
            kept.append(content[segment.start() : at])
    return Repaired(b"".join(kept) + content[at:], exif)


def _bare_png(content: bytes) -> Repaired:
    kept, exif, at = [_PNG], None, len(_PNG)
    for _ in range(_MOST_PIECES):
        if at + 8 > len(content):
            break
        length, kind = struct.unpack_from(">I4s", content, at)
        chunk, at = content[at : at + length + 12], at + length + 12
        if kind in _PICTURE_CHUNKS:
            kept.append(chunk)
        elif kind == b"eXIf":
            exif = chunk[8:-4]
    return Repaired(b"".join(kept), exif)
