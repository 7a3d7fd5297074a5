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
from zslengine.vision.device import fastest_precision
from zslengine.vision.mean_teacher import MeanTeacher
from zslengine.vision.teacher_checkpoint import Checkpoint
from zslengine.vision.teacher_training import embed_photos, train_mean_teacher
from zslengine.vision.trunk import StoredTrunkOutputs, TrunkOutputs


def train_teacher(stage: Stage) -> None:
    """Called again on the same run, this goes on from the last checkpoint."""
    split, backbone, views = stage.plan.split, stage.backbone, stage.views()
    settings = cast(TeacherSettings, stage.plan.candidates[0]).resolved(
        depth=len(take_apart(backbone.network.model).blocks),
        on_cpu=stage.device.type == "cpu",
        fastest_precision=fastest_precision(stage.device),
    )
    training, test, unseen = (split.rows(role) for role in (Role.TRAIN, Role.TEST_SEEN, Role.TEST_UNSEEN))
    if settings.uvc_weight and not len(unseen):
        raise UserError("The consistency loss needs unseen photos, and the data has none. Set uvc_weight=0.")
    classes, labels = np.unique(split.labels[training], return_inverse=True)

    model = MeanTeacher(backbone, settings)
    inputs = (StoredTrunkOutputs if settings.stored_views else TrunkOutputs)(backbone, model.teacher, views, stage.seed)
    fingerprint = digest_values(settings.model_dump(), backbone.digest, stage.data_fingerprint, stage.seed)
    checkpoint = Checkpoint(stage.run.folder / "checkpoint.safetensors", fingerprint)
    train_mean_teacher(
        model, inputs, training, labels, unseen, seed=stage.seed, checkpoint=checkpoint, progress=stage.progress
    )

    features = embed_photos(model, inputs, np.arange(len(views)), stage.progress)
    right = classes[model.classify(features[test]).argmax(dim=1).cpu().numpy()] == split.labels[test]
    accuracy = class_mean_accuracy(right, split.labels[test]) if len(test) else None
    stage.run.write_arrays("weights", {name: weight.cpu().numpy() for name, weight in model.embedder.weights().items()})
    write_features(stage.run, whole=features.numpy())
    checkpoint.file.unlink()  # before the run's content is hashed
    stage.finish(settings, dict.fromkeys(FIGURES) | {"seen_classifier": accuracy}, transductive=settings.uvc_weight > 0)
