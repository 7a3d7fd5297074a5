"""Features to a run of one of our own recognisers: optimal transport, or terms and phrases."""

from typing import Any, cast

import numpy as np

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.birds.phrases.class_texts import ClassTexts
from zslengine.birds.phrases.storage import write_texts
from zslengine.core.metrics import recognition_figures
from zslengine.data.dataset import UNLABELLED
from zslengine.data.splits import Role
from zslengine.methods.common.calibration import fit_centre_calibration
from zslengine.methods.common.pools import draw_pool
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.inputs.descriptions import Descriptions
from zslengine.methods.phrases import fit as phrases
from zslengine.methods.task import Model
from zslengine.methods.trainer import Trainer
from zslengine.methods.transport import fit as transport
from zslengine.methods.transport.spec import AlignmentSettings
from zslengine.store.tables import read_features, write_features


def train_transport(trainer: Trainer) -> None:
    split, features, pool = trainer.plan.split, _vectors(trainer), _pool(trainer)
    settings, model = trainer.train_recogniser(transport.fit, features, pool=pool)
    training = split.rows(Role.TRAIN)
    confidence = fit_centre_calibration(model.embed(features[training]), split.labels[training], model.centres)
    trainer.run.write_arrays("weights", model.arrays() | confidence.arrays())
    trainer.finish(
        settings, trainer.evaluate(model, features) | _pool_figures(trainer, model, features, pool, model.sizes)
    )


def train_phrases(trainer: Trainer) -> None:
    vectors, pool = _vectors(trainer), _pool(trainer)
    probabilities = (
        read_features(trainer.marks, "marks") if trainer.marks else np.zeros((len(vectors), len(MARKS)), np.float32)
    )
    features = np.hstack([vectors, probabilities])
    settings, model = trainer.train_recogniser(phrases.fit, features, pool=pool)
    if not (trainer.plan.source and trainer.plan.source.manifest.method == "detector"):
        write_features(trainer.run, whole=vectors)  # for ranking the photos by a typed description
    write_texts(trainer.run, cast(ClassTexts, cast(Descriptions, trainer.plan.descriptions).texts))
    trainer.run.write_arrays("weights", model.appearance.arrays() | model.marks.arrays("marks."))
    figures = trainer.evaluate(model, features) | _pool_figures(trainer, model, features, pool, model.appearance.sizes)
    trainer.finish(settings, figures)


def _vectors(trainer: Trainer) -> np.ndarray:
    return photo_vectors(
        trainer.whole_features(), trainer.part_features() if trainer.plan.candidates[0].uses_parts else None
    )


def _pool(trainer: Trainer) -> np.ndarray:
    return draw_pool(trainer.plan.split, cast(AlignmentSettings, trainer.plan.candidates[0]), trainer.seed)


def _pool_figures(
    trainer: Trainer, model: Model, features: np.ndarray, pool: np.ndarray, sizes: np.ndarray
) -> dict[str, Any]:
    """Store the pool, and measure on its photos alone. Guessing equal sizes is the yardstick for their estimate."""
    if not len(pool):
        return {}
    split = trainer.plan.split
    trainer.run.write_arrays("pool", {"rows": pool.astype(np.int32), "sizes": sizes})
    figures = recognition_figures(model.score(features[pool]), split.labels[pool], split.unseen)
    if UNLABELLED in split.labels[pool]:  # so the true sizes are unknown
        return {"in_pool": figures | {"photos": len(pool), "size_error": None, "equal_size_error": None}}
    true = np.bincount(split.labels[pool], minlength=len(split.classes))[split.unseen]
    errors = {"size_error": np.abs(sizes - true).mean(), "equal_size_error": np.abs(true.mean() - true).mean()}
    return {"in_pool": figures | {"photos": len(pool)} | {name: float(error) for name, error in errors.items()}}
