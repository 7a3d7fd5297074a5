"""Labelled photos, whatever format they came in."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError
from zslengine.data.term_weights import TermWeights


@dataclass(frozen=True)
class Dataset:
    name: str  # "CUB", "AwA2", "SUN" or "NABirds"
    folder: Path
    images: Path | None  # the photos' folder; None where features stand in for them
    classes: list[str]  # only those with photos, such as "017.Cardinal"
    paths: list[str]  # relative to the images folder; runs and data sets are joined on these
    labels: np.ndarray  # (photos,) rows of `classes`
    boxes: np.ndarray | None  # (photos, 4) x0, y0, x1, y1 in pixels
    keypoints: np.ndarray | None  # (photos, keypoints, 3) x and y in pixels, and 1 if visible
    attributes: np.ndarray | None  # (classes, attributes)
    notes: list[str]
    features: np.ndarray | None = None  # (photos, width) or (photos, parts, width), made elsewhere
    text: TermWeights | None = None  # term weights that come with the data

    def file(self, row: int) -> Path:
        if self.images is None:
            raise UserError(f"{self.folder} holds features and no photos. Give a folder with photos.")
        return self.images / self.paths[row]

    def bird_boxes(self) -> np.ndarray:
        if self.boxes is None:
            raise UserError(f"{self.folder} has no boxes around birds. Give the photos of CUB or NABirds.")
        return self.boxes

    def annotated_keypoints(self) -> np.ndarray:
        if self.keypoints is None:
            raise UserError(f"{self.folder} has no keypoints. Restore parts/part_locs.txt from the CUB archive.")
        return self.keypoints


def class_number(name: str) -> int | None:
    numbered = re.match(r"(\d+)\.", name)
    return int(numbered[1]) if numbered else None


def species_name(name: str) -> str:
    """Turn "017.Cardinal" or "10.Red_winged_Blackbird" into words."""
    return re.sub(r"^\d+\.", "", name).replace("_", " ").strip()
