"""Camera RAW files, developed by LibRaw."""

import io
import re

from PIL import ExifTags, Image, TiffImagePlugin

from zslengine.core.errors import UserError

RAW_SUFFIXES = {
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl",
    ".sr2", ".srw",
}  # fmt: skip
_TIFF = (b"II*\0", b"MM\0*")
# Fujifilm, Olympus, Panasonic, and Canon's three.
_OWN_HEADER = re.compile(rb"FUJIFILM|IIR[OS]|MMOR|IIU\0|II.{4}HEAPCCDR|II\*\0.{4}CR\x02|.{4}ftypcrx ", re.DOTALL)
_SRGB_CURVE = (2.4, 12.92)
_SIDEWAYS = 4  # a bit of LibRaw's `flip`


def may_be_raw(start: bytes) -> bool:
    return start.startswith(_TIFF) or bool(_OWN_HEADER.match(start))


def is_raw(content: bytes) -> bool:
    """Most are TIFF files whose first picture is a thumbnail, or is one that Pillow has no mode for."""
    if _OWN_HEADER.match(content):
        return True
    if not content.startswith(_TIFF):
        return False
    try:
        tags = TiffImagePlugin.TiffImageFile(io.BytesIO(content)).tag_v2
    except Exception:  # whatever the cause, LibRaw may still know the file
        return True
    return ExifTags.Base.DNGVersion in tags or tags.get(ExifTags.Base.NewSubfileType) == 1


def develop(content: bytes, least_side: int, max_megapixels: int) -> tuple[Image.Image, tuple[int, int]]:
    """Upright sRGB, halved if that leaves `least_side`; and the full picture's size."""
    import rawpy  # few folders need it

    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(content))
            sizes = raw.sizes
            if sizes.raw_width * sizes.raw_height > max_megapixels * 10**6:
                raise UserError(f"The photo is over the limit of {max_megapixels} megapixels. Save a smaller copy.")
            size = (sizes.height, sizes.width) if sizes.flip & _SIDEWAYS else (sizes.width, sizes.height)
            pixels = raw.postprocess(use_camera_wb=True, gamma=_SRGB_CURVE, half_size=max(size) >= 2 * least_side)
    except (rawpy.LibRawError, OSError) as error:
        raise UserError(
            "The file is damaged, or is a kind of camera RAW or TIFF that cannot be read. Export it as JPEG."
        ) from error
    return Image.fromarray(pixels.squeeze()).convert("RGB"), size
