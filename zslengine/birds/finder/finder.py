"""Every bird in a photo, clearest first, or none."""

from dataclasses import asdict
from typing import NamedTuple, cast

import numpy as np
import torch

from zslengine.birds.finder.birdness import Birdness
from zslengine.birds.finder.box_head import MOSTLY, BoxHead, Proposal, shared_part
from zslengine.birds.finder.single_box import BIRD_FROM, Locator
from zslengine.core.files import Arrays
from zslengine.data.photos import Photo
from zslengine.encoders.backbone import Backbone, Features
from zslengine.encoders.heads import restore_head

FIRST_GUESS_FROM = 0.5
# Each further guess is one more chance of a false alarm, so it needs a higher score than the first.
CONFIDENT_FROM = 0.9
# A box with sides under this share of the photo's spans too few patches to be exact, so it is found again close up.
SMALL_BELOW = 0.2
ZOOM_CONTEXT = 2.5
LEAST_TRUST = 0.05
# Overlapping quarters. A photo smaller than TILED_FROM pixels has no more detail to show in them.
TILES = np.array([[x, y, x + 0.55, y + 0.55] for y in (0, 0.45) for x in (0, 0.45)])
TILED_FROM = 448
_BIRDNESS = "birdness."


class Bird(NamedTuple):
    box: tuple[float, float, float, float]  # pixels of the full-size photo
    score: float
    features: Features | None  # of `photo.cut(box)`, where finding the bird took that pass anyway


def finder_arrays(head: BoxHead, birdness: Birdness) -> Arrays:
    return {**head.arrays(), **{_BIRDNESS + name: value for name, value in asdict(birdness).items()}}


class BirdFinder:
    """The whole photo proposes boxes, and a close look at each decides whether it holds a bird."""

    def __init__(self, arrays: Arrays, backbone: Backbone) -> None:
        head = {name: value for name, value in arrays.items() if not name.startswith(_BIRDNESS)}
        scale = {name.removeprefix(_BIRDNESS): value for name, value in arrays.items() if name not in head}
        self._head = restore_head(BoxHead if scale else Locator, head, backbone.device)
        self._birdness = Birdness(**scale) if scale else None
        self._backbone = backbone

    def find(self, photo: Photo) -> list[Bird]:
        if isinstance(self._head, Locator):
            return self._find_without_birdness(self._head, photo)
        frame = np.array(photo.frame)
        birds = self._confirmed(photo, self._guesses_in(photo, frame), FIRST_GUESS_FROM)
        if not birds and max(photo.image.size) >= TILED_FROM:
            tiles = TILES * np.tile(photo.size, 2)
            # However faint, the most confident quarter's guess is worth a close look: a tiny bird barely shows.
            guesses = max((self._guesses_in(photo, tile) for tile in tiles), key=lambda own: own[0].confidence)
            birds = self._confirmed(photo, guesses, CONFIDENT_FROM)
        return sorted(birds, key=lambda bird: bird.score < CONFIDENT_FROM)

    def _confirmed(self, photo: Photo, guesses: list[Proposal], first_from: float) -> list[Bird]:
        birds: list[Bird] = []
        for rank, guess in enumerate(guesses):
            box = self._refined(photo, guess.box)
            if any(shared_part(torch.tensor(bird.box), torch.tensor(box)) >= MOSTLY for bird in birds):
                continue
            features = self._backbone([photo.cut(box)])
            score = cast(Birdness, self._birdness).score(features.patches)
            if score >= (CONFIDENT_FROM if rank else first_from):
                birds.append(Bird(tuple(box.tolist()), score, features))
        return birds

    def _guesses_in(self, photo: Photo, window: np.ndarray) -> list[Proposal]:
        """With their boxes in pixels of the photo."""
        patches = self._backbone([photo.cut(window)]).patches
        trust = cast(Birdness, self._birdness).of_patches(patches)[0].clamp(LEAST_TRUST, 1)
        origin, sides = np.tile(window[:2], 2), np.tile(window[2:] - window[:2], 2)
        return [one._replace(box=origin + sides * one.box) for one in self._head.propose(patches, trust)]

    def _refined(self, photo: Photo, box: np.ndarray) -> np.ndarray:
        sides = box[2:] - box[:2]
        if (sides / photo.size).max() >= SMALL_BELOW:
            return box
        reach = max(ZOOM_CONTEXT * sides.max(), SMALL_BELOW * max(photo.size)) / 2
        window = np.tile((box[:2] + box[2:]) / 2, 2) + reach * np.array([-1, -1, 1, 1])
        close_up = self._guesses_in(photo, window.clip(0, np.tile(photo.size, 2)))
        return min((guess.box for guess in close_up), key=lambda other: np.abs(other - box).sum())

    def _find_without_birdness(self, locator: Locator, photo: Photo) -> list[Bird]:
        box, score = locator.locate(*self._backbone([photo.image]))
        in_pixels = box * np.tile(photo.size, 2)
        return [Bird(tuple(in_pixels.tolist()), score, None)] if score >= BIRD_FROM else []
