"""A Mean Teacher's whole work, from photos to features, for one process or several."""

from pathlib import Path

import numpy as np
import torch

from zslengine.core.failures import diverged
from zslengine.core.files import Arrays
from zslengine.core.progress import Progress
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.cache import ViewList
from zslengine.encoders.device import if_gpu_memory_runs_out
from zslengine.encoders.distributed.group import WorkerGroup
from zslengine.encoders.distributed.launcher import Workload
from zslengine.methods.teacher.checkpoint import Checkpoint
from zslengine.methods.teacher.loop import embed_photos, train_mean_teacher
from zslengine.methods.teacher.mean_teacher import MeanTeacher
from zslengine.methods.teacher.spec import TeacherSettings
from zslengine.methods.teacher.trunk import StoredTrunkOutputs, TrunkOutputs

WEIGHT = "weights/"
CLASSIFIED_AT_ONCE = 4096


class TrainTeacher(Workload):
    settings: TeacherSettings  # resolved
    views: ViewList
    seen: list[int]  # rows of the views
    labels: list[int]  # of those rows, counting their classes from 0
    unlabelled: list[int]
    seed: int
    checkpoint: Path
    fingerprint: str

    @if_gpu_memory_runs_out("in Mean Teacher", "Lower batch or blocks, or spread the batch over GPUs with --processes.")
    def run(self, backbone: Backbone, group: WorkerGroup, progress: Progress) -> Arrays:
        """Every view's `features` and `predicted` seen class, and the trained weights under the prefix WEIGHT."""
        model, views = MeanTeacher(backbone, self.settings, group), self.views.views()
        kind = StoredTrunkOutputs if self.settings.stored_views else TrunkOutputs
        inputs = kind(backbone, model.teacher, views, self.seed)
        checkpoint = Checkpoint(self.checkpoint, self.fingerprint)
        seen, labels, unlabelled = (np.array(rows, int) for rows in (self.seen, self.labels, self.unlabelled))
        train_mean_teacher(
            model, inputs, seen, labels, unlabelled, seed=self.seed, checkpoint=checkpoint, progress=progress
        )
        features = embed_photos(model, inputs, np.arange(len(views)), progress)
        if not features.isfinite().all():  # no loss has seen the last step
            raise diverged("the features are not finite")
        predicted = torch.cat([model.classify(some).argmax(dim=1).cpu() for some in features.split(CLASSIFIED_AT_ONCE)])
        weights = {WEIGHT + name: weight.cpu().numpy() for name, weight in model.embedder.weights().items()}
        return {"features": features.numpy(), "predicted": predicted.numpy(), **weights}
