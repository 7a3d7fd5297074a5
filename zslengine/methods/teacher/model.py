"""A fine-tuned backbone."""

from zslengine.methods.model import GivesFeatures, StateDict


class TeacherModel(StateDict, GivesFeatures):
    """Only the blocks that trained are stored."""
