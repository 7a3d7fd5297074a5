"""One grounded bird, named by a guide."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.data.photos import Photo
from zslengine.guides.evidence import built_in_models, kinds_to_use
from zslengine.guides.namer import GuideNamer
from zslengine.guides.ranking import status_of
from zslengine.methods.model import DetectsNovelty, NamesPhotos, ReadsDescriptions
from zslengine.pipelines.grounding.result import Grounding
from zslengine.pipelines.grounding.runs import GroundingRuns, grounding_runs
from zslengine.pipelines.guides.names import NameReader
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import CUB, open_guide
from zslengine.store.guides.guide import Example, FieldGuide


def needs_namer(guide: FieldGuide, use: Collection[str] | None, runs: GroundingRuns) -> bool:
    """Not for `cub` as it is: the run that was trained on its species names them, with no image-and-text model."""
    if use is None and guide is open_guide(CUB):
        return False
    kinds_to_use(guide, use)
    standing = grounding_runs()
    for role in (NamesPhotos, DetectsNovelty, ReadsDescriptions):
        if runs.get(role) != standing.get(role):
            raise UserError(
                f"{runs[role].name} names species itself, so it cannot serve a guide. Choose one of the two."
            )
    return True


def named_by_guide(grounding: Grounding, namer: GuideNamer, image: np.ndarray | None = None) -> Grounding:
    """`image` is the bird's embedding by the guide's model, which is needed if the namer `uses_names`."""
    if namer.uses_names and image is None:
        raise ValueError("a namer that uses names needs the bird's embedding")
    vector, marks = grounding.text_features, grounding.table_marks
    cues = namer.cues(vector[None], marks[None], None if image is None else image[None])
    classification = namer.classify(vector, marks, cues[0])
    best = classification.likeliest[0]
    status = status_of(classification.probabilities[best], classification.unlisted)
    return replace(
        grounding,
        classification=classification,
        unfamiliar=status == "not listed",
        phrases={classification.classes[label]: namer.phrases(label) for label in classification.likeliest},
        guide=namer.guide.name,
        evidence=namer.by_kind(cues, np.array([best]))[0],
    )


def example_of(grounding: Grounding, digest: str) -> Example:
    vector, marks = (own.astype(np.float16) for own in (grounding.text_features, grounding.table_marks))
    return Example(digest, vector, marks, built_in_models().detector_hash)


class GuideGrounder:
    """For the command line and Python, which may wait for whatever is not fetched or encoded yet."""

    def __init__(
        self, guide: FieldGuide, use: Collection[str] | None = None, device: str = "auto", progress: Progress = SILENT
    ) -> None:
        self.names: NameReader | None = None
        if "names" in kinds_to_use(guide, use):
            self.names = NameReader(str(guide.model), device, progress)
            self.names.encode_names(guide, ArrayCache())
        self.namer = GuideNamer(guide, use, progress=progress)

    def name(self, grounding: Grounding, photo: Photo) -> Grounding:
        return named_by_guide(grounding, self.namer, self.names.embed(photo, grounding.box) if self.names else None)
