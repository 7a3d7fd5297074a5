"""Part features that no detector run stores: of annotated boxes, or from the paper's encoder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.features import PartReducer
from zslengine.birds.parts.regions import pool_parts
from zslengine.data.anatomy import to_relative
from zslengine.methods.model import FindsParts
from zslengine.methods.pzsc.encoder import train_part_encoder
from zslengine.methods.pzsc.model import PartClassifiers, PartEncoder
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.registry import model_of
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.store.run import RunFolder

BATCH = 64


def pool_photos(trainer: Trainer, detector: RunFolder) -> np.ndarray:
    settings, dataset, features = trainer.plan.settings, trainer.plan.data(), trainer.crop_features()
    if settings.boxes == "annotated":
        birds = dataset.bird_boxes()
        boxes = ANATOMIES[dataset.name].part_boxes(to_relative(dataset.annotated_keypoints(), birds), birds)
    else:
        boxes = model_of(detector, FindsParts).found().parts
    grid = PartEncoder.grid if settings.part_features == "encoded" else PartReducer.grid
    batches = []
    for start in range(0, len(features), BATCH):
        trainer.progress.advance("Pooling parts", start, len(features))
        patches = features.patches(range(len(features))[start : start + BATCH])
        batches.append(pool_parts(patches, boxes[start : start + BATCH], grid).astype(np.float16))
    return np.concatenate(batches)


@dataclass(frozen=True)
class _RegionModel:
    encoder: PartEncoder | PartReducer
    classifiers: PartClassifiers

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.classifiers.score(self.encoder(features))


class RegionFit:
    """Learns the part features inside the fit, so that in validation the encoder is blind to the held-out classes."""

    def __init__(self, fit: Callable[..., PartClassifiers], detector: RunFolder) -> None:
        self._fit, self._part_width = fit, model_of(detector, FindsParts).reducer().axes.shape[-1]
        self._task: Task | None = None

    def __call__(self, task: Task, settings: PzscSettings, **surroundings: Any) -> _RegionModel:
        if task is not self._task:  # the candidates of one fold differ in their weights alone
            self._encoder: PartEncoder | PartReducer = (
                train_part_encoder(task.features, task.labels, settings, **surroundings)
                if settings.part_features == "encoded"
                else PartReducer.fit(task.features, self._part_width)
            )
            self._task, self._encoded = task, replace(task, features=self._encoder(task.features))
        return _RegionModel(self._encoder, self._fit(self._encoded, settings, **surroundings))
