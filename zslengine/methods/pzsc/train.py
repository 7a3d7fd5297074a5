"""Part features and articles to a text-model run."""

from dataclasses import asdict, dataclass, replace
from typing import Any, cast

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.features import PartReducer, pool_parts
from zslengine.core.metrics import recognition_figures
from zslengine.data.anatomy import to_relative
from zslengine.data.splits import Role
from zslengine.data.term_weights import TermWeights
from zslengine.methods.detector.spec import DetectorSettings
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.pzsc import fit as pzsc
from zslengine.methods.pzsc.encoder import PartEncoder, train_part_encoder
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.store.run import RunFolder
from zslengine.store.tables import write_terms

BATCH = 64


def train_pzsc(trainer: Trainer) -> None:
    asked = cast(PzscSettings, trainer.plan.candidates[0])
    if asked.needs_patches and trainer.plan.source:
        regions = _pool_regions(trainer, asked, trainer.plan.source)
        settings, whole = trainer.train_recogniser(_RegionFit(trainer.plan.source), regions)
        trainer.run.write_arrays("encoder" if asked.part_features == "encoded" else "reducer", asdict(whole.describe))
        features, model = whole.describe(regions), whole.classifiers
    else:
        features = trainer.part_features()
        settings, model = trainer.train_recogniser(pzsc.fit, features)
        if trainer.plan.source is None:
            trainer.notes.append("The part features came ready-made, so boxes and part_features had no effect.")

    write_terms(trainer.run, cast(TermWeights, cast(Descriptions, trainer.plan.descriptions).text))
    trainer.run.write_arrays("weights", model.weights)
    trainer.run.write_arrays("connectivity", {"connectivity": model.connectivity()})
    split = trainer.plan.split
    unseen = split.rows(Role.TEST_UNSEEN)
    by_part = {
        part: recognition_figures(scores, split.labels[unseen], split.unseen)["zsl"]
        for part, scores in zip(ANATOMIES[split.dataset].parts, model.part_scores(features[unseen]), strict=True)
    }
    trainer.finish(settings, trainer.evaluate(model, features) | {"zsl_by_part": by_part})


def _pool_regions(trainer: Trainer, settings: PzscSettings, detector: RunFolder) -> np.ndarray:
    dataset, features = trainer.plan.data(), trainer.crop_features()
    if settings.boxes == "annotated":
        birds = dataset.bird_boxes()
        boxes = ANATOMIES[dataset.name].part_boxes(to_relative(dataset.annotated_keypoints(), birds), birds)
    else:
        boxes = detector.read_arrays("boxes")["parts"]
    grid = PartEncoder.grid if settings.part_features == "encoded" else PartReducer.grid
    batches = []
    for start in range(0, len(features), BATCH):
        trainer.progress.advance("Pooling parts", start, len(features))
        patches = features.patches(range(len(features))[start : start + BATCH])
        batches.append(pool_parts(patches, boxes[start : start + BATCH], grid).astype(np.float16))
    return np.concatenate(batches)


@dataclass(frozen=True)
class _RegionModel:
    describe: PartEncoder | PartReducer
    classifiers: pzsc.PartClassifiers

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.classifiers.score(self.describe(features))


class _RegionFit:
    """Learns the part features inside the fit, so that in validation the encoder is blind to the held-out classes."""

    def __init__(self, detector: RunFolder) -> None:
        self._part_width = DetectorSettings(**detector.manifest.settings).part_width
        self._task: Task | None = None

    def __call__(self, task: Task, settings: PzscSettings, **surroundings: Any) -> _RegionModel:
        if task is not self._task:  # the candidates of one fold differ in their weights alone
            self._describe: PartEncoder | PartReducer = (
                train_part_encoder(task.features, task.labels, settings, **surroundings)
                if settings.part_features == "encoded"
                else PartReducer.fit(task.features, self._part_width)
            )
            self._task, self._described = task, replace(task, features=self._describe(task.features))
        return _RegionModel(self._describe, pzsc.fit(self._described, settings, **surroundings))
