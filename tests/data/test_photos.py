import struct

import numpy as np
import pytest
from PIL import Image

from tests.support.photo_files import IN_COLOUR, IN_GREY, saved
from zslengine.core.errors import UserError
from zslengine.data.photos import WORKING_SIDE, decode_photo, read_photo


@pytest.fixture(scope="module")
def picture():
    """No two sides alike, so that any turn or flip shows."""
    down, across = np.mgrid[:96, :128]
    return Image.fromarray(np.dstack([2 * across, 2 * down, 255 - across]).astype(np.uint8))


def difference(image, expected):
    return np.abs(np.asarray(image, float) - np.asarray(expected, float)).mean()


@pytest.mark.parametrize("form", [*IN_COLOUR, *IN_GREY])
def test_every_form_gives_the_upright_picture(picture, form):
    photo = decode_photo((IN_COLOUR | IN_GREY)[form](picture))
    assert photo.size == picture.size
    assert difference(photo.image, picture if form in IN_COLOUR else picture.convert("L").convert("RGB")) < 3


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert decode_photo(saved(Image.new(mode, (4, 4)), "PNG", **options)).image.getpixel((0, 0)) == (255, 255, 255)


def test_a_large_photo_is_shrunk_but_cut_in_its_own_pixels(picture):
    photo = decode_photo(IN_COLOUR["rotated JPEG"](picture.resize((8192, 6144), Image.Resampling.NEAREST)))
    assert photo.size == (8192, 6144)
    assert max(photo.image.size) <= WORKING_SIDE
    assert difference(photo.cut([4096, 0, 8192, 3072]).resize((64, 48)), picture.crop((64, 0, 128, 48))) < 3


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_half_a_file_is_refused(picture, file_format):
    content = saved(picture, file_format)
    with pytest.raises(UserError, match="damaged"):
        decode_photo(content[: len(content) // 2])


@pytest.mark.parametrize("content", [b"", b"hello", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 5 5\n"])
def test_other_files_are_refused(content):
    with pytest.raises(UserError, match="not a photo"):
        decode_photo(content)


def test_too_many_pixels_are_refused_from_the_header_alone(picture):
    header = bytearray(saved(picture, "BMP")[:100])
    header[18:26] = struct.pack("<ii", 11_000, 11_000)
    with pytest.raises(UserError, match=r"11000 x 11000 .* 120 megapixels"):
        decode_photo(bytes(header))


def test_too_many_bytes_are_refused(picture, tmp_path):
    (tmp_path / "big.jpg").write_bytes(saved(picture, "JPEG").ljust(50_000_001, b"\0"))
    with pytest.raises(UserError, match="50 MB"):
        read_photo(tmp_path / "big.jpg")
