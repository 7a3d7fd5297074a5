"""Trained field-mark heads."""

from typing import TYPE_CHECKING

from zslengine.methods.model import ReadsMarks, StateDict

if TYPE_CHECKING:
    import torch

    from zslengine.birds.marks.reader import MarkReader


class MarksModel(StateDict, ReadsMarks):
    def reader(self, device: "torch.device") -> "MarkReader":
        from zslengine.birds.marks.reader import MarkReader

        return MarkReader.restore(self.fitted, device)
