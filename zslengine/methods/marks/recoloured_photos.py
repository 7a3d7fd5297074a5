"""Recolour one part of real photos and read them afresh, to see whether marks come from the photo."""

from typing import Any

import numpy as np
from PIL import Image

from zslengine.birds.marks.reader import MarkReader
from zslengine.birds.marks.recolouring import PAINTS, TURNABLE_TO, can_turn, hue_turned, mix_paint, region_mask, tinted
from zslengine.birds.marks.vocabulary import COLOURS, MARKS, named_marks
from zslengine.birds.parts.detector import PartDetector
from zslengine.data.anatomy import is_present
from zslengine.encoders.cache import View
from zslengine.methods.marks.figures import PART_COLOURS, recolouring_figures
from zslengine.methods.trainer import Trainer

BATCH = 8


def measure_recolouring(
    trainer: Trainer,
    detector: PartDetector,
    reader: MarkReader,
    views: list[View],
    parts: np.ndarray,
    before: np.ndarray,
) -> dict[str, Any]:
    """`parts` and `before` are the views' boxes and probabilities. Each view has a visible part."""
    random, named = np.random.default_rng(trainer.seed), named_marks(before)[:, PART_COLOURS]
    chosen = np.array([random.choice(np.flatnonzero(is_present(boxes))) for boxes in parts], int)
    after, colours = np.zeros_like(before), np.zeros_like(chosen)
    for start in range(0, len(views), BATCH):
        trainer.progress.advance("Recolouring parts", start, len(views))
        images = []
        for at in range(len(views))[start : start + BATCH]:
            image, colour = _recoloured(views[at].image(), parts[at, chosen[at]], named[at, chosen[at]], random)
            images.append(image)
            colours[at] = COLOURS.index(colour)
        whole, patches = trainer.backbone(images)
        found = detector.detect(patches, np.array([(0.0, 0.0, *image.size) for image in images]))
        after[start : start + BATCH] = reader.read(images, whole, patches, found).probabilities
    return recolouring_figures(before, after, chosen, colours)


def _recoloured(image: Image.Image, box: np.ndarray, mark: int, random: np.random.Generator) -> tuple[Image.Image, str]:
    """The box, or the ellipse in it, in a colour other than the mark's: turned if it has a hue, or else tinted."""
    mask = region_mask(image.size, box, ellipse=random.random() < 0.5)
    turn = can_turn(image, mask)
    colour = str(random.choice([colour for colour in (TURNABLE_TO if turn else PAINTS) if colour != MARKS[mark].value]))
    paint = mix_paint(colour, random)
    return hue_turned(image, mask, paint.hue) if turn else tinted(image, mask, paint), colour
