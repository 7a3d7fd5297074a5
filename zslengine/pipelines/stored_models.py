"""Bring a finished run's models back to life."""

import torch

from zslengine.data.parts import ANATOMIES
from zslengine.methods.pzsc import PartClassifiers
from zslengine.runs.catalogue import detector_of
from zslengine.runs.run import Run
from zslengine.runs.tables import read_split, read_terms
from zslengine.vision.heads import restore_head
from zslengine.vision.part_detector import PartDetector
from zslengine.vision.part_encoder import PartEncoder
from zslengine.vision.part_features import PartReducer


def part_detector(run: Run, device: torch.device) -> PartDetector:
    return restore_head(PartDetector, run.read_arrays("weights"), device, ANATOMIES[run.manifest.dataset])


def part_classifiers(run: Run) -> PartClassifiers:
    return PartClassifiers(read_terms(run).weights, read_split(run).unseen, **run.read_arrays("weights"))


def part_describer(run: Run) -> PartEncoder | PartReducer:
    """What turns pooled regions into the features that a text-model run was trained on."""
    settings = run.manifest.settings
    if settings["part_features"] == "encoded":
        return PartEncoder(**run.read_arrays("encoder"))
    return PartReducer(**(run if settings["boxes"] == "annotated" else detector_of(run)).read_arrays("reducer"))
