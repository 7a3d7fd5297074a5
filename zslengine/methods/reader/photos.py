"""The photos whose patches the reader needs: some of each class's, and those of any further species."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from PIL import Image

from zslengine.birds.marks.evidence import Evidence, gather_evidence
from zslengine.birds.parts.detector import Detections
from zslengine.birds.parts.regions import pool_parts
from zslengine.encoders.cache import View
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.model import FindsParts, ReadsMarks
from zslengine.methods.registry import model_of
from zslengine.methods.trainer import Trainer
from zslengine.store.run import RunFolder

BATCH = 8


class Seen(NamedTuple):
    images: list[Image.Image]
    whole: torch.Tensor
    patches: torch.Tensor
    found: Detections


def first_of_each(labels: np.ndarray, count: int) -> np.ndarray:
    """Positions in `labels`."""
    return np.sort(np.concatenate([np.flatnonzero(labels == label)[:count] for label in np.unique(labels)]))


def seen_in(trainer: Trainer, views: Sequence[View], stage: str, batch: int = BATCH) -> Iterator[Seen]:
    detector = model_of(cast(RunFolder, trainer.plan.source), FindsParts).detector(trainer.device)
    features = trainer.features_of(list(views))
    whole = features.whole()
    for start in range(0, len(views), batch):
        trainer.progress.advance(stage, start, len(views))
        rows = range(len(views))[start : start + batch]
        images, patches = [views[row].image() for row in rows], features.patches(rows)
        found = detector.detect(patches, np.array([(0.0, 0.0, *image.size) for image in images]))
        yield Seen(images, whole[start : start + batch], patches, found)


def evidence_of(trainer: Trainer, views: Sequence[View]) -> Evidence:
    tables: list[torch.Tensor] = []
    for at, seen in enumerate(seen_in(trainer, views, "Looking at parts")):
        evidence = gather_evidence(*seen)
        # Keeping thousands of small pieces to join at the end fragments the heap into gigabytes.
        tables = tables or [piece.new_empty(len(views), *piece.shape[1:]) for piece in evidence]
        for table, piece in zip(tables, evidence, strict=True):
            table[at * BATCH : (at + 1) * BATCH] = piece
    return Evidence(*tables)


def vectors_and_marks(trainer: Trainer, views: Sequence[View]) -> tuple[np.ndarray, np.ndarray]:
    """As the detector and the marks run store them for the split's photos."""
    reducer = model_of(cast(RunFolder, trainer.plan.source), FindsParts).reducer()
    reader = model_of(cast(RunFolder, trainer.marks), ReadsMarks).reader(trainer.device)
    vectors, marks = (
        np.empty((len(views), trainer.tables[name].shape[1]), np.float32) for name in ("features", "marks")
    )
    for at, seen in enumerate(seen_in(trainer, views, "Looking at further species") if views else ()):
        rows = slice(at * BATCH, (at + 1) * BATCH)
        vectors[rows] = photo_vectors(seen.whole.numpy(), reducer(pool_parts(seen.patches, seen.found.parts)))
        marks[rows] = reader.read(*seen).probabilities
    return vectors, marks
