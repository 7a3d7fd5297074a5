"""Photo to grounding: the bird, its parts, their field marks and terms, and the likeliest species."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from zslengine.birds.finder.finder import Bird, BirdFinder
from zslengine.birds.marks.reader import MarkReader
from zslengine.birds.phrases.storage import read_texts
from zslengine.core.errors import UserError
from zslengine.data.anatomy import to_pixels
from zslengine.data.photos import Box, Photo
from zslengine.encoders.backbone import Backbone, Features
from zslengine.encoders.device import pick_device, title_of_device
from zslengine.methods.stored_models import part_detector
from zslengine.pipelines.grounding.readers import AibeNamer, TermRanker, TransportNamer, VectorReader
from zslengine.pipelines.grounding.result import Grounding, no_bird
from zslengine.store.run import RunFolder


class Grounder:
    def __init__(self, runs: Mapping[str, RunFolder], device_name: str = "auto") -> None:
        device = pick_device(device_name)
        self.device_title = title_of_device(device)
        names = {kind: cast(str, run.manifest.backbone) for kind, run in runs.items()}
        backbones = {name: Backbone(name, device).loaded() for name in set(names.values())}
        self._backbone_of = {kind: backbones[name] for kind, name in names.items()}

        self._finder = BirdFinder(runs["locator"].read_arrays("weights"), self._backbone_of["locator"])
        self._detector = part_detector(runs["detector"], device)
        self._marks = MarkReader.restore(runs["marks"].read_arrays("weights"), device)
        self._namer = TransportNamer(runs["transport"])
        self._aibe = AibeNamer(runs["aibe"]) if "aibe" in runs else None
        self._terms = TermRanker(runs["pzsc"])
        self._for_text, texts = VectorReader(runs["phrases"]), read_texts(runs["phrases"])
        self._phrases = dict(zip(texts.classes, texts.phrases, strict=True))

    def ground(self, photo: Photo) -> dict[str, Any]:
        sighting = self.sight(photo)
        return sighting.report() if sighting else no_bird(photo.size)

    def sight(self, photo: Photo, within: Box | None = None, chosen: int = 0) -> Grounding | None:
        """None if there is no bird. `chosen` counts the birds in the photo, or `within` a box, from the clearest."""
        birds = self._finder.find(photo) if within is None else self._find_within(photo, within)
        if not birds:
            return None
        if chosen >= len(birds):
            raise UserError(f"There is no bird {chosen + 1}, as {len(birds)} were found. Give a lower number or a box.")
        bird = birds[chosen]
        box, crop = np.array([bird.box]), photo.cut(bird.box)
        passes: dict[Backbone, Features] = {self._backbone_of["locator"]: bird.features} if bird.features else {}
        passes |= {backbone: backbone([crop]) for backbone in set(self._backbone_of.values()) - passes.keys()}
        features = {kind: passes[backbone] for kind, backbone in self._backbone_of.items()}

        found = self._detector.detect(features["detector"].patches, box)
        probabilities, regions = self._marks.read([crop], *features["marks"], found)
        by_transport = self._namer(features["transport"], found.parts)
        classification = self._aibe(features["aibe"]) if self._aibe else by_transport
        article, terms = self._terms(features["pzsc"], found.parts, classification.classes[classification.likeliest[0]])
        return Grounding(
            size=photo.size,
            birds=np.array([[*each.box, each.score] for each in birds]),
            chosen=chosen,
            keypoints=to_pixels(found.keypoints, box)[0],
            parts=to_pixels(found.parts, box)[0],
            marks=probabilities[0],
            regions=np.tile(box[0, :2], 2) + regions[0] * np.tile(box[0, 2:] - box[0, :2], 2),
            classification=classification,
            unfamiliar=self._namer.is_unfamiliar(by_transport),
            article=article,
            terms=terms,
            phrases=self._phrases,
            wholes={backbone.name: passed.whole[0].float().numpy() for backbone, passed in passes.items()},
            for_text=np.r_[self._for_text(features["phrases"], found.parts), probabilities[0]],
        )

    def _find_within(self, photo: Photo, within: Box) -> list[Bird]:
        x0, y0, x1, y1 = np.clip(np.round(within), 0, np.tile(photo.size, 2)).astype(int).tolist()
        if x1 <= x0 or y1 <= y0:
            width, height = photo.size
            raise UserError(f"The box holds none of this photo of {width} x {height} pixels. Give x0, y0, x1, y1.")
        birds = self._finder.find(Photo(photo.cut((x0, y0, x1, y1)), (x1 - x0, y1 - y0)))
        return [bird._replace(box=tuple(np.add(bird.box, (x0, y0, x0, y0)).tolist())) for bird in birds]
