"""Bring a finished run's models back to life."""

import torch

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.detector import PartDetector
from zslengine.birds.parts.features import PartReducer
from zslengine.encoders.heads import restore_head
from zslengine.methods.pzsc.encoder import PartEncoder
from zslengine.methods.pzsc.fit import PartClassifiers
from zslengine.store.catalogue import detector_of
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split, read_terms


def part_detector(run: RunFolder, device: torch.device) -> PartDetector:
    return restore_head(PartDetector, run.read_arrays("weights"), device, ANATOMIES[run.manifest.dataset])


def part_classifiers(run: RunFolder) -> PartClassifiers:
    return PartClassifiers(read_terms(run).weights, read_split(run).unseen, **run.read_arrays("weights"))


def part_describer(run: RunFolder) -> PartEncoder | PartReducer:
    """What turns pooled regions into the features that a text-model run was trained on."""
    settings = run.manifest.settings
    if settings["part_features"] == "encoded":
        return PartEncoder(**run.read_arrays("encoder"))
    return PartReducer(**(run if settings["boxes"] == "annotated" else detector_of(run)).read_arrays("reducer"))
