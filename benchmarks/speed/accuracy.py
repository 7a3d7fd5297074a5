"""What the quick extraction costs in accuracy, on all unseen test photos of the built-in split."""

from typing import cast

import numpy as np
import torch

from benchmarks.markdown import table
from benchmarks.speed.backbone import PlainModel
from benchmarks.speed.measuring import Bench
from zslengine.core.metrics import recognition_figures
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.splits import Role
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.cache import CachedFeatures, View
from zslengine.methods.common.centres import NearestCentre
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_split


def accuracy(bench: Bench) -> list[str]:
    run, data, plain = built_in("aibe"), read_cub(bench.data), PlainModel(bench)
    split, weights, backbone = read_split(run), run.read_arrays("weights"), Backbone(bench.backbone, plain.device)
    unseen, row_of = split.rows(Role.TEST_UNSEEN), {path: row for row, path in enumerate(data.paths)}
    rows = [row_of[split.paths[row]] for row in unseen]
    views = [View(data.file(row), cast(np.ndarray, data.boxes)[row]) for row in rows]
    theirs = torch.stack([plain.class_token(view.image()) for view in views])
    ours = CachedFeatures(backbone, views).whole()

    def accuracies(features: torch.Tensor) -> list[str]:
        scores = (NearestCentre(weights[f"{twin}_usa.centres"]).score(features.numpy()) for twin in ("without", "with"))
        return [f"{recognition_figures(own, split.labels[unseen], split.unseen)['zsl']:.2f}" for own in scores]

    precision = str(backbone.precision).removeprefix("torch.")
    cells = [["a plain float32 loop", *accuracies(theirs)], [f"ours, in {precision}", *accuracies(ours)]]
    title = f"Accuracy of `{run.name}` on {len(rows):,} unseen photos, with their features extracted again"
    return [table(title, ["features from", "without USA", "with USA"], cells)]
