"""Features to a run of ESZSL, ZSLNS or VSC."""

from zslengine.methods.eszsl import fit as eszsl
from zslengine.methods.task import Fit
from zslengine.methods.trainer import Trainer
from zslengine.methods.vsc import fit as vsc
from zslengine.methods.zslns import fit as zslns

BASELINES: dict[str, Fit] = {"eszsl": eszsl.fit, "zslns": zslns.fit, "vsc": vsc.fit}


def train_baseline(trainer: Trainer) -> None:
    features = trainer.part_features() if trainer.plan.candidates[0].uses_parts else trainer.whole_features()
    settings, model = trainer.train_recogniser(BASELINES[trainer.plan.request.method], features)
    trainer.run.write_arrays("weights", model.weights)
    trainer.finish(settings, trainer.evaluate(model, features))
