"""Features to a run of one of our own recognisers: optimal transport, or terms and phrases."""

from typing import Any, cast

import numpy as np

from zslengine.analysis.confidence import fit_confidence
from zslengine.core.metrics import recognition_figures
from zslengine.core.settings.transport import AlignmentSettings
from zslengine.data.class_texts import ClassTexts
from zslengine.data.dataset import UNLABELLED
from zslengine.data.marks import MARKS
from zslengine.data.pools import draw_pool
from zslengine.data.splits import Role
from zslengine.methods import phrases, transport
from zslengine.methods.interface import Model
from zslengine.methods.whitened_centres import photo_vectors
from zslengine.pipelines.descriptions import Descriptions
from zslengine.pipelines.stage import Stage
from zslengine.runs.tables import read_features, write_features
from zslengine.runs.texts import write_texts


def train_transport(stage: Stage) -> None:
    split, features, pool = stage.plan.split, _vectors(stage), _pool(stage)
    settings, model = stage.train_recogniser(transport.fit, features, pool=pool)
    training = split.rows(Role.TRAIN)
    confidence = fit_confidence(model.embed(features[training]), split.labels[training], model.centres)
    stage.run.write_arrays("weights", model.arrays() | confidence.arrays())
    stage.finish(settings, stage.evaluate(model, features) | _pool_figures(stage, model, features, pool, model.sizes))


def train_phrases(stage: Stage) -> None:
    vectors, pool = _vectors(stage), _pool(stage)
    chances = read_features(stage.marks, "marks") if stage.marks else np.zeros((len(vectors), len(MARKS)), np.float32)
    features = np.hstack([vectors, chances])
    settings, model = stage.train_recogniser(phrases.fit, features, pool=pool)
    if not (stage.plan.source and stage.plan.source.manifest.method == "detector"):
        write_features(stage.run, whole=vectors)  # for ranking the photos by a typed description
    write_texts(stage.run, cast(ClassTexts, cast(Descriptions, stage.plan.descriptions).texts))
    stage.run.write_arrays("weights", model.appearance.arrays() | model.marks.arrays("marks."))
    figures = stage.evaluate(model, features) | _pool_figures(stage, model, features, pool, model.appearance.sizes)
    stage.finish(settings, figures)


def _vectors(stage: Stage) -> np.ndarray:
    return photo_vectors(stage.whole_features(), stage.part_features() if stage.plan.candidates[0].uses_parts else None)


def _pool(stage: Stage) -> np.ndarray:
    return draw_pool(stage.plan.split, cast(AlignmentSettings, stage.plan.candidates[0]), stage.seed)


def _pool_figures(
    stage: Stage, model: Model, features: np.ndarray, pool: np.ndarray, sizes: np.ndarray
) -> dict[str, Any]:
    """Store the pool, and measure on its photos alone. Guessing equal sizes is the yardstick for their estimate."""
    if not len(pool):
        return {}
    split = stage.plan.split
    stage.run.write_arrays("pool", {"rows": pool.astype(np.int32), "sizes": sizes})
    figures = recognition_figures(model.score(features[pool]), split.labels[pool], split.unseen)
    if UNLABELLED in split.labels[pool]:  # so the true sizes are unknown
        return {"in_pool": figures | {"photos": len(pool), "size_error": None, "equal_size_error": None}}
    true = np.bincount(split.labels[pool], minlength=len(split.classes))[split.unseen]
    errors = {"size_error": np.abs(sizes - true).mean(), "equal_size_error": np.abs(true.mean() - true).mean()}
    return {"in_pool": figures | {"photos": len(pool)} | {name: float(error) for name, error in errors.items()}}
