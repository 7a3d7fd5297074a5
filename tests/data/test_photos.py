import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.support.photo_files import IN_COLOUR, IN_GREY, as_dng, exif_of, saved, with_chunk, with_segment
from zslengine.core.errors import UserError
from zslengine.data.photo_tree import photos_under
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


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("ending", [b"", bytes(500)])
def test_a_jpeg_with_no_end_marker_gives_the_same_pixels(picture, progressive, ending):
    whole = saved(picture, "JPEG", progressive=progressive, exif=exif_of({274: (6,)}))
    assert decode_photo(whole[:-2] + ending).image.tobytes() == decode_photo(whole).image.tobytes()


def test_a_jpeg_may_lose_its_last_rows_and_no_more(picture):
    whole = saved(picture.resize((640, 960)), "JPEG")
    assert decode_photo(whole[:-100]).size == (640, 960)
    with pytest.raises(UserError, match=r"2\d% of it is missing"):
        decode_photo(whole[: len(whole) * 3 // 4])


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("tags", [{274: (6,), 282: "72", 296: "inch"}, {274: "6"}, {274: (6,), 34665: 10**6, 305: 7}])
def test_tags_of_the_wrong_type_still_turn_the_photo(picture, file_format, tags):
    photo = decode_photo(saved(picture.transpose(Image.Transpose.ROTATE_90), file_format, exif=exif_of(tags)))
    assert photo.size == picture.size
    assert difference(photo.image, picture) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_is_undone_as_pillow_would(picture, orientation):
    content = saved(picture, "PNG", exif=exif_of({274: (orientation,)}))
    photo, expected = decode_photo(content), ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    assert (photo.size, photo.image.tobytes()) == (expected.size, expected.tobytes())


BROKEN_METADATA = {
    "JPEG": [
        lambda file: with_segment(file, 0xE1, b"Exif\0\0garbage"),
        lambda file: with_segment(file, 0xE0, b"JFIF\0"),
        lambda file: with_segment(file, 0xE2, b"ICC_PROFILE\0"),
        lambda file: with_segment(file, 0xE2, b"MPF\0garbage"),
        lambda file: with_segment(file, 0xED, b"Photoshop 3.0\08BIM\4\4"),
        lambda file: with_segment(file, 0xEE, b"Adobe"),
    ],
    "PNG": [
        lambda file: with_chunk(file, b"eXIf", b"garbage"),
        lambda file: with_chunk(file, b"tEXt", b"Raw profile type exif\0\n\n\nzz"),
        lambda file: with_chunk(file, b"tEXt", b"Title\0A bird", checksum=1),
        lambda file: with_chunk(file, b"zTXt", b"History\0\0" + zlib.compress(bytes(10**7))),
        lambda file: with_chunk(file, b"iCCP", b"name\0\7"),
        lambda file: with_chunk(file, b"pHYs", b"\1"),
    ],
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("file_format", BROKEN_METADATA)
def test_broken_metadata_changes_no_pixel_and_loses_no_turn(picture, file_format):
    whole = saved(picture, file_format)
    for spoil in BROKEN_METADATA[file_format]:
        assert decode_photo(spoil(whole)).image.tobytes() == decode_photo(whole).image.tobytes()
    turned = saved(picture, file_format, exif=exif_of({274: (6,)}))
    assert decode_photo(BROKEN_METADATA[file_format][-1](turned)).size == picture.size[::-1]


@pytest.mark.parametrize("file_format", ["WEBP", "AVIF", "HEIF"])
def test_newer_formats_survive_broken_exif(picture, file_format):
    content = saved(picture, file_format, exif=exif_of({305: "editor"}), quality=95)
    assert content.count(b"II*\0") + content.count(b"MM\0*") == 1
    spoilt = content.replace(b"II*\0", b"????").replace(b"MM\0*", b"????")
    assert difference(decode_photo(spoilt).image, picture) < 3


@pytest.mark.parametrize("sideways", [False, True])
def test_raw_gives_its_full_upright_picture_and_not_its_thumbnail(picture, sideways):
    lying = picture.transpose(Image.Transpose.ROTATE_90) if sideways else picture
    photo = decode_photo(as_dng(lying, orientation=6 if sideways else 1))
    assert photo.size == photo.image.size == picture.size
    assert difference(photo.image, picture) < 15  # LibRaw has a tone curve of its own


def test_a_large_raw_file_is_found_in_a_folder_and_cut_in_its_own_pixels(picture, tmp_path):
    (tmp_path / "bird.DNG").write_bytes(as_dng(picture.resize((2048, 256))).ljust(60 * 10**6, b"\0"))
    assert photos_under(tmp_path) == (["bird.DNG"], [])
    photo = read_photo(tmp_path / "bird.DNG")
    assert (photo.size, photo.image.size) == ((2048, 256), (1024, 128))
    assert difference(photo.cut([1024, 0, 2048, 256]).resize((64, 96)), picture.crop((64, 0, 128, 96))) < 15


def test_a_thumbnail_never_stands_in_for_a_raw_picture_that_cannot_be_read(picture):
    with pytest.raises(UserError, match="camera RAW"):
        decode_photo(saved(picture, "TIFF", tiffinfo={254: 1}))
