"""Data to a teacher run: a fine-tuned backbone, and the feature table that AIBE trains on."""

from typing import cast

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.files import digest_values
from zslengine.core.metrics import class_mean_accuracy
from zslengine.data.splits import Role
from zslengine.encoders.device import training_precision
from zslengine.encoders.distributed.launcher import run_workload
from zslengine.methods.teacher.blocks import take_apart
from zslengine.methods.teacher.checkpoint import Checkpoint
from zslengine.methods.teacher.loop import WEIGHT, TrainTeacher
from zslengine.methods.teacher.model import TeacherModel
from zslengine.methods.teacher.spec import TeacherSettings
from zslengine.methods.trainer import Trainer
from zslengine.store.tables import write_features


def train(trainer: Trainer) -> None:
    """Called again on the same run, this goes on from the last checkpoint."""
    split, backbone, views = trainer.plan.split, trainer.backbone, trainer.views()
    settings = cast(TeacherSettings, trainer.plan.settings).resolved(
        depth=len(take_apart(backbone.network.model).blocks),
        on_cpu=trainer.device.type == "cpu",
        fastest_precision=training_precision(trainer.device),
    )
    training, test, pool = split.rows(Role.TRAIN), split.rows(Role.TEST_SEEN), split.pool_rows()
    if settings.uvc_weight and not len(pool):
        raise UserError("The consistency loss needs unseen photos, and the data has none. Set uvc_weight=0.")
    classes, labels = np.unique(split.labels[training], return_inverse=True)
    if (processes := trainer.plan.request.processes) > settings.batch:
        raise UserError(f"{processes} processes cannot share a batch of {settings.batch}. Lower --processes.")

    fingerprint = digest_values(settings.model_dump(), backbone.digest, trainer.data_fingerprint, trainer.seed)
    workload = TrainTeacher(
        settings=settings,
        views=views,
        seen=training.tolist(),
        labels=labels.tolist(),
        unlabelled=pool.tolist(),
        seed=trainer.seed,
        checkpoint=Checkpoint(trainer.run.folder / "checkpoint.safetensors", fingerprint),
    )
    trained = run_workload(workload, backbone, processes, trainer.progress)

    right = classes[trained["predicted"][test]] == split.labels[test]
    accuracy = class_mean_accuracy(right, split.labels[test]) if len(test) else None
    weights = {name.removeprefix(WEIGHT): weight for name, weight in trained.items() if name.startswith(WEIGHT)}
    TeacherModel(trainer.run).save(weights)
    write_features(trainer.run, whole=trained["features"])
    trainer.finish(settings, {"seen_classifier": accuracy}, transductive=settings.uvc_weight > 0, fine_tuned=True)
    workload.checkpoint.file.unlink()
