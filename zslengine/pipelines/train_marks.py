"""Photos and the seen classes' attributes to a field-marks run."""

from zslengine.pipelines.stage import Stage


def train_marks(stage: Stage) -> None:
    raise NotImplementedError
