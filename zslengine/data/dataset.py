"""Labelled photos, whatever format they came in."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, some
from zslengine.core.files import digest_arrays, digest_files
from zslengine.data.term_weights import TermWeights

OWN = "own"
UNLABELLED = -1


@dataclass(frozen=True)
class Dataset:
    name: str  # "CUB", "AwA2", "SUN", "NABirds" or OWN
    folder: Path
    images: Path | None  # the photos' folder; None where features stand in for them
    classes: list[str]  # such as "017.Cardinal"; only a user's own data can have some with no photo
    paths: list[str]  # relative to the images folder; runs and data sets are joined on these
    labels: np.ndarray  # (photos,) rows of `classes`, or UNLABELLED
    boxes: np.ndarray | None = None  # (photos, 4) x0, y0, x1, y1 in pixels
    keypoints: np.ndarray | None = None  # (photos, keypoints, 3) x and y in pixels, and 1 if visible
    attributes: np.ndarray | None = None  # (classes, attributes)
    notes: list[str] = field(default_factory=list)
    features: np.ndarray | None = None  # (photos, width) or (photos, parts, width), made elsewhere
    text: TermWeights | None = None  # term weights that come with the data
    photographers: list[str] | None = None  # NABirds' terms ask for the name beside each photo shown
    split_lists: Path | None = None  # the folder that gives the Proposed Split by image
    only_split: str | None = None  # set where the features' encoder learned from this split's seen classes
    unseen: np.ndarray | None = None  # (classes,) flags, where the user's own data says which
    articles: Path | None = None  # the folder of descriptions that comes with the user's own data
    roles: np.ndarray | None = None  # (photos,) splits.Role, where own data comes with its lists of photos

    def file(self, row: int) -> Path:
        if self.images is None:
            raise UserError(f"{self.folder} holds features and no photos. Give a folder with photos.")
        return self.images / self.paths[row]

    def digest(self, row: int) -> str:
        """Of a photo's file, or of the features that stand in for it."""
        if self.images is None and self.features is not None:
            return digest_arrays(self.features[row])[:16]
        return digest_files([self.file(row)])[:16]

    def bird_boxes(self) -> np.ndarray:
        if self.boxes is None:
            raise UserError(f"{self.folder} has no boxes around birds. Give the photos of CUB or NABirds.")
        return self.boxes

    def annotated_keypoints(self) -> np.ndarray:
        if self.images is None or self.boxes is None:
            raise UserError(f"{self.folder} has no keypoints. Give the photos of CUB or NABirds.")
        if self.keypoints is None:
            raise UserError(f"{self.folder} has no keypoints. Restore parts/part_locs.txt from the archive.")
        return self.keypoints


def data_title(name: str) -> str:
    """A data set's name, for the middle of a sentence."""
    return "own data" if name == OWN else name


def class_number(name: str) -> int | None:
    numbered = re.match(r"(\d+)\.", name)
    return int(numbered[1]) if numbered else None


def species_name(name: str) -> str:
    """Turn "017.Cardinal", "10.Red_winged_Blackbird" or "killer+whale" into words."""
    return re.sub(r"^\d+\.", "", name).replace("_", " ").replace("+", " ").strip()


def name_key(name: str) -> str:
    """What is left of a class's name without its number, case and punctuation. Vowel signs and accents stay."""
    letters = unicodedata.normalize("NFC", species_name(name).casefold())
    return "".join(letter for letter in letters if is_spelling(letter))


def is_spelling(letter: str) -> bool:
    """To a regular expression's \\w, the vowel signs of Hindi and Thai are no part of a word."""
    return letter.isalnum() or unicodedata.category(letter).startswith("M")


def left_out(names: Sequence[str], total: int, what: str) -> list[str]:
    """The note on whatever a reader leaves out, if there is any. `what` is such as "classes have no photo"."""
    return [f"{len(names):,} of {total:,} {what} and are left out: {some(names, 1)}."] if names else []
