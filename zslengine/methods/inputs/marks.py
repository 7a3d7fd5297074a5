"""Each photo's field marks, as a marks run reads them."""

from typing import TYPE_CHECKING

import numpy as np

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.core.files import Arrays
from zslengine.methods.model import ReadsMarks
from zslengine.methods.plan import Input
from zslengine.methods.registry import methods_that, model_of, runs_that, settings_of
from zslengine.store.run import RunFolder

if TYPE_CHECKING:
    from zslengine.methods.trainer import Trainer


class FieldMarks(Input):
    """For settings with a `mark_weight`."""

    def prepare(self, trainer: "Trainer") -> None:
        if trainer.plan.settings.mark_weight:
            trainer.marks = marks_for(trainer)
            if trainer.marks is None:
                trainer.notes.append("No field marks were at hand for these features, so mark_weight had no effect.")

    def photo_tables(self, trainer: "Trainer") -> Arrays:
        return {"marks": stored_marks(trainer.marks, len(trainer.plan.split.paths))}


def stored_marks(run: RunFolder | None, photos: int) -> np.ndarray:
    """Without a run, every part is out of sight."""
    return model_of(run, ReadsMarks).probabilities() if run else np.zeros((photos, len(MARKS)), np.float32)


def marks_for(trainer: "Trainer") -> RunFolder | None:
    """Default field marks on the plan's detector, which ties them to its seen classes. Made now, if the data allows."""
    plan, data, method = trainer.plan, trainer.plan.dataset, methods_that(ReadsMarks)[0]
    if plan.source is None or not plan.settings.uses_parts:
        return None
    wanted = plan.source.manifest.content_hash, settings_of(method)().model_dump()
    for marks in runs_that(ReadsMarks):
        if (marks.manifest.built_on, marks.manifest.settings) == wanted:
            return marks
    if data and data.name == "CUB" and data.images and data.attributes is not None and data.paths == plan.split.paths:
        return trainer.train_first(method)
    return None
