"""Data to a teacher run: a fine-tuned backbone, and the feature table that AIBE trains on."""

from typing import cast

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.files import digest_values
from zslengine.core.metrics import FIGURES, class_mean_accuracy
from zslengine.core.settings.teacher import TeacherSettings
from zslengine.data.splits import Role
from zslengine.pipelines.stage import Stage
from zslengine.runs.tables import write_features
from zslengine.vision.blocks import take_apart
from zslengine.vision.cache import ViewList
from zslengine.vision.device import training_precision
from zslengine.vision.processes import carry_out
from zslengine.vision.teacher_task import WEIGHT, TrainTeacher


def train_teacher(stage: Stage) -> None:
    """Called again on the same run, this goes on from the last checkpoint."""
    split, backbone, views = stage.plan.split, stage.backbone, stage.views()
    settings = cast(TeacherSettings, stage.plan.candidates[0]).resolved(
        depth=len(take_apart(backbone.network.model).blocks),
        on_cpu=stage.device.type == "cpu",
        fastest_precision=training_precision(stage.device),
    )
    training, test, pool = split.rows(Role.TRAIN), split.rows(Role.TEST_SEEN), split.pool_rows()
    if settings.uvc_weight and not len(pool):
        raise UserError("The consistency loss needs unseen photos, and the data has none. Set uvc_weight=0.")
    classes, labels = np.unique(split.labels[training], return_inverse=True)
    if (processes := stage.plan.request.processes) > settings.batch:
        raise UserError(f"{processes} processes cannot share a batch of {settings.batch}. Lower --processes.")

    task = TrainTeacher(
        settings=settings,
        views=ViewList.of(views),
        seen=training.tolist(),
        labels=labels.tolist(),
        unlabelled=pool.tolist(),
        seed=stage.seed,
        checkpoint=stage.run.folder / "checkpoint.safetensors",
        fingerprint=digest_values(settings.model_dump(), backbone.digest, stage.data_fingerprint, stage.seed),
    )
    trained = carry_out(task, backbone, processes, stage.progress)

    right = classes[trained["predicted"][test]] == split.labels[test]
    accuracy = class_mean_accuracy(right, split.labels[test]) if len(test) else None
    weights = {name.removeprefix(WEIGHT): weight for name, weight in trained.items() if name.startswith(WEIGHT)}
    stage.run.write_arrays("weights", weights)
    write_features(stage.run, whole=trained["features"])
    stage.finish(settings, dict.fromkeys(FIGURES) | {"seen_classifier": accuracy}, transductive=settings.uvc_weight > 0)
    task.checkpoint.unlink()
