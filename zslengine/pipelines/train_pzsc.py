"""Part features and articles to a text-model run."""

from typing import cast

from zslengine.core.metrics import recognition_figures
from zslengine.data.splits import Role
from zslengine.data.term_weights import TermWeights
from zslengine.methods import pzsc
from zslengine.pipelines.stage import Stage
from zslengine.runs.run import Run
from zslengine.runs.tables import read_features, write_terms


def train_pzsc(stage: Stage, detector: Run) -> None:
    split, text = stage.plan.split, cast(TermWeights, stage.plan.text)
    features = read_features(detector, "parts")
    task = stage.task(features, text.weights, transductive=False)
    settings = stage.choose(pzsc.fit, task)
    model = pzsc.fit(task, settings, seed=stage.seed, device=stage.device, progress=stage.progress)

    write_terms(stage.run, text)
    stage.run.write_arrays("weights", {"mixing": model.mixing, "strength": model.strength})
    stage.run.write_arrays("connectivity", {"connectivity": model.connectivity()})
    test = split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN)
    figures = recognition_figures(model.score(features[test]), split.labels[test], split.unseen)
    stage.finish(settings, figures, detector=detector)
