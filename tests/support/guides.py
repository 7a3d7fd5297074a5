"""Photos whose readings are those of CUB's stored training photos, so that sorting needs no network."""

import io
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from types import SimpleNamespace
from unittest import mock

import numpy as np
from PIL import Image

from zslengine.cli.main import main
from zslengine.data.splits import Role
from zslengine.guides.evidence import built_in_models
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.model import ReadsMarks
from zslengine.methods.registry import built_in_that, model_of

BIRDS = {"Redbird": "017.Cardinal", "Bluebird": "014.Indigo_Bunting", "Goldbird": "047.American_Goldfinch"}
DESCRIPTIONS = {
    "Redbird": "A bright red bird with a red crest, a black mask and a red bill.",
    "Bluebird": "A deep blue bird with a blue crown, blue breast and blue wings.",
    "Goldbird": "It has a yellow breast, a yellow back, black wings and a black cap.",
}
STRANGER = "101.White_Pelican"
_WHITE = (255, 255, 255)


@cache
def stored():
    parts = built_in_models().parts
    vectors = photo_vectors(parts.whole_features(), parts.part_features())
    return parts.split, vectors, model_of(built_in_that(ReadsMarks), ReadsMarks).probabilities()


def training_rows(name):
    split = stored()[0]
    return np.flatnonzero((split.labels == split.classes.index(name)) & (split.roles == Role.TRAIN))


def write_photos(folder, name, numbers):
    """Each one's colour is its row among the stored photos."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        row = int(training_rows(name)[number])
        Image.new("RGB", (40, 20), (*divmod(row, 256), 0)).save(folder / f"{number}.png")


def write_empty_photo(file):
    Image.new("RGB", (40, 20), _WHITE).save(file)


def contents_of(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


class StoredGrounder:
    def __init__(self):
        self.looks, self.dies_after = 0, None

    def sight(self, photo):
        if self.looks == self.dies_after:
            raise KeyboardInterrupt
        self.looks += 1
        if (colour := photo.image.getpixel((0, 0))) == _WHITE:
            return None
        row, (_, vectors, marks) = 256 * colour[0] + colour[1], stored()
        return SimpleNamespace(
            birds=np.array([[10, 5, 30, 20, 0.9]]), text_features=vectors[row], table_marks=marks[row]
        )


def zsl_here(*arguments):
    """The command, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with mock.patch("sys.argv", ["zsl", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as end:
            return SimpleNamespace(returncode=end.code or 0, stdout=out.getvalue(), stderr=err.getvalue())
    raise AssertionError("the command did not exit")
