"""Features to an AIBE run: the twins, their figures, and the maps that compare them."""

import numpy as np
from sklearn.preprocessing import normalize

from zslengine.analysis.confidence import fit_temperature
from zslengine.analysis.layouts import lay_out, place, visual_centres
from zslengine.core.files import Arrays
from zslengine.core.metrics import best_among, recognition_figures
from zslengine.data.splits import Role
from zslengine.methods import aibe
from zslengine.pipelines.stage import Stage
from zslengine.runs.evaluation import scored_rows
from zslengine.runs.maps import PROJECTIONS


def train_aibe(stage: Stage) -> None:
    split, features = stage.plan.split, stage.whole_features()
    settings, twins = stage.train_recogniser(aibe.fit, features, validate_with=aibe.fit_with_usa)

    training, test = split.rows(Role.TRAIN), scored_rows(split)
    weights = {"temperature": np.array(fit_temperature(twins.score(features[training]), split.labels[training]))}
    for name, twin in twins._asdict().items():
        weights[f"{name}.centres"] = twin.centres
        weights |= {f"{name}.{layer}": values.astype(np.float16) for layer, values in twin.weights.items()}
    stage.run.write_arrays("weights", weights)
    stage.run.write_arrays("layouts", _maps(stage, twins, features))

    without_usa = recognition_figures(twins.without_usa.score(features[test]), split.labels[test], split.unseen)
    stage.finish(settings, stage.evaluate(twins, features) | {"without_usa": without_usa})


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
        layout = maps[f"{projection}.photos"] = lay_out(projection, photos)
        maps |= {f"{projection}.{name}": place(points, photos, layout) for name, points in centres.items()}
    return maps
