"""Features to an AIBE run: the twins, their figures, and the maps that compare them."""

from typing import cast

import numpy as np
from sklearn.preprocessing import normalize

from zslengine.analysis.confidence import fit_temperature
from zslengine.analysis.layouts import lay_out, place, visual_centres
from zslengine.core.files import Arrays
from zslengine.core.metrics import best_among, recognition_figures
from zslengine.data.splits import Role
from zslengine.methods import aibe
from zslengine.pipelines.plan import class_attributes
from zslengine.pipelines.stage import Stage
from zslengine.runs.maps import PROJECTIONS
from zslengine.runs.tables import read_features


def train_aibe(stage: Stage) -> None:
    plan, split = stage.plan, stage.plan.split
    features = read_features(plan.detector, "whole") if plan.detector else stage.crop_features().whole().numpy()
    semantics = plan.text.weights if plan.text else cast(np.ndarray, class_attributes(plan.dataset, split))
    task = stage.task(features, semantics, transductive=True)
    settings = stage.choose(aibe.fit, task)
    if split.name != "ps":
        stage.notes.append("AIBE's defaults come from the Proposed Split's validation classes; some are unseen here.")
    twins = aibe.fit(task, settings, seed=stage.seed, device=stage.device, progress=stage.progress)

    weights = {"temperature": np.array(fit_temperature(twins.score(task.features), task.labels))}
    for name, twin in twins._asdict().items():
        weights[f"{name}.centres"] = twin.centres
        weights |= {f"{name}.{layer}": values.astype(np.float16) for layer, values in twin.weights.items()}
    stage.run.write_arrays("weights", weights)
    stage.run.write_arrays("layouts", _maps(stage, twins, features))

    test = split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN)
    without_usa, with_usa = (
        recognition_figures(twin.score(features[test]), split.labels[test], split.unseen) for twin in twins
    )
    stage.finish(settings, {**with_usa, "without_usa": without_usa}, detector=plan.detector, transductive=True)


def _maps(stage: Stage, twins: aibe.Twins, features: np.ndarray) -> Arrays:
    """For the unseen photos and classes: positions, predictions and the centres' true distances."""
    split = stage.plan.split
    rows = split.rows(Role.TEST_UNSEEN)
    photos = normalize(features[rows])
    centres = {"visual": visual_centres(photos, split.labels[rows])}
    maps = {}
    for name, twin in twins._asdict().items():
        centres[name] = twin.centres[split.unseen]
        maps[f"{name}.predicted"] = best_among(twin.score(photos), split.unseen).astype(np.int32)
        maps[f"{name}.distance"] = np.linalg.norm(centres[name] - centres["visual"], axis=1)
    for projection, title in PROJECTIONS.items():
        stage.progress.advance(f"{title} layout")
        layout = maps[f"{projection}.photos"] = lay_out(projection, photos, stage.seed)
        maps |= {f"{projection}.{name}": place(points, photos, layout) for name, points in centres.items()}
    return maps
