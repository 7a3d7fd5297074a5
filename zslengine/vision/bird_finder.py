"""Every bird in a photo, clearest first, or none."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from zslengine.data.photos import Photo
from zslengine.vision.backbone import Backbone, Features
from zslengine.vision.heads import restore_head
from zslengine.vision.locator import BIRD_FROM, Locator


class Bird(NamedTuple):
    box: tuple[float, float, float, float]  # pixels of the full-size photo
    score: float
    features: Features | None  # of `photo.cut(box)`, where finding the bird took that pass anyway


class BirdFinder:
    def __init__(self, arrays: Mapping[str, np.ndarray], backbone: Backbone) -> None:
        self._locator = restore_head(Locator, arrays, backbone.device)
        self._backbone = backbone

    def find(self, photo: Photo) -> list[Bird]:
        located = self._locator.locate(*self._backbone([photo.image]))
        score = float(self._locator.bird_score(located)[0])
        box = tuple((located.boxes[0] * np.tile(photo.size, 2)).tolist())
        return [Bird(box, score, None)] if score >= BIRD_FROM else []
