"""Features to a run of ESZSL, ZSLNS or VSC."""

from zslengine.methods import eszsl, vsc, zslns
from zslengine.methods.interface import Fit
from zslengine.pipelines.stage import Stage

BASELINES: dict[str, Fit] = {"eszsl": eszsl.fit, "zslns": zslns.fit, "vsc": vsc.fit}


def train_baseline(stage: Stage) -> None:
    features = stage.part_features() if stage.plan.candidates[0].uses_parts else stage.whole_features()
    settings, model = stage.train_recogniser(BASELINES[stage.plan.request.method], features)
    stage.run.write_arrays("weights", model.weights)
    stage.finish(settings, stage.evaluate(model, features))
