"""Part features and articles to a text-model run."""

from dataclasses import asdict, dataclass, replace
from typing import Any, cast

import numpy as np

from zslengine.core.metrics import recognition_figures
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.core.settings.pzsc import PzscSettings
from zslengine.data.parts import ANATOMIES, to_relative
from zslengine.data.splits import Role
from zslengine.data.term_weights import TermWeights
from zslengine.methods import pzsc
from zslengine.methods.interface import Task
from zslengine.pipelines.descriptions import Descriptions
from zslengine.pipelines.stage import Stage
from zslengine.runs.run import Run
from zslengine.runs.tables import write_terms
from zslengine.vision.part_encoder import PartEncoder, train_part_encoder
from zslengine.vision.part_features import PartReducer, pool_parts

BATCH = 64


def train_pzsc(stage: Stage) -> None:
    asked = cast(PzscSettings, stage.plan.candidates[0])
    if asked.needs_patches and stage.plan.source:
        regions = _pool_regions(stage, asked, stage.plan.source)
        settings, whole = stage.train_recogniser(_RegionFit(stage.plan.source), regions)
        stage.run.write_arrays("encoder" if asked.part_features == "encoded" else "reducer", asdict(whole.describe))
        features, model = whole.describe(regions), whole.classifiers
    else:
        features = stage.part_features()
        settings, model = stage.train_recogniser(pzsc.fit, features)
        if stage.plan.source is None:
            stage.notes.append("The part features came ready-made, so boxes and part_features had no effect.")

    write_terms(stage.run, cast(TermWeights, cast(Descriptions, stage.plan.descriptions).text))
    stage.run.write_arrays("weights", model.weights)
    stage.run.write_arrays("connectivity", {"connectivity": model.connectivity()})
    split = stage.plan.split
    unseen = split.rows(Role.TEST_UNSEEN)
    by_part = {
        part: recognition_figures(scores, split.labels[unseen], split.unseen)["zsl"]
        for part, scores in zip(ANATOMIES[split.dataset].parts, model.part_scores(features[unseen]), strict=True)
    }
    stage.finish(settings, stage.evaluate(model, features) | {"zsl_by_part": by_part})


def _pool_regions(stage: Stage, settings: PzscSettings, detector: Run) -> np.ndarray:
    dataset, features = stage.plan.data(), stage.crop_features()
    if settings.boxes == "annotated":
        birds = dataset.bird_boxes()
        boxes = ANATOMIES[dataset.name].part_boxes(to_relative(dataset.annotated_keypoints(), birds), birds)
    else:
        boxes = detector.read_arrays("boxes")["parts"]
    grid = PartEncoder.grid if settings.part_features == "encoded" else PartReducer.grid
    batches = []
    for start in range(0, len(features), BATCH):
        stage.progress.advance("Pooling parts", start, len(features))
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

    def __init__(self, detector: Run) -> None:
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
