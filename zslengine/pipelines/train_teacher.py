"""Data to a teacher run: a fine-tuned backbone, and the feature table that AIBE trains on."""

from zslengine.pipelines.stage import Stage


def train_teacher(stage: Stage) -> None:
    raise NotImplementedError
