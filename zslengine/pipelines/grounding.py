"""Photo to grounding: the bird, its parts, its likeliest species, and the terms that each part supports."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from scipy.special import softmax

from zslengine.data.dataset import species_name
from zslengine.data.parts import is_present, to_pixels
from zslengine.data.photos import Photo
from zslengine.methods.centres import NearestCentre
from zslengine.pipelines.stored_models import part_classifiers, part_describer, part_detector
from zslengine.runs.run import Run
from zslengine.runs.tables import read_split, read_terms
from zslengine.vision.backbone import Backbone
from zslengine.vision.device import pick_device
from zslengine.vision.heads import restore_head
from zslengine.vision.locator import BIRD_FROM, Locator
from zslengine.vision.part_features import pool_parts

SPECIES_LISTED = 5
TERMS_LISTED = 5


class Grounder:
    def __init__(self, runs: Mapping[str, Run], device_name: str = "auto") -> None:
        device = pick_device(device_name)
        self._locator = restore_head(Locator, runs["locator"].read_arrays("weights"), device)
        self._detector = part_detector(runs["detector"], device)

        aibe = runs["aibe"].read_arrays("weights")
        self._recogniser, self._temperature = NearestCentre(aibe["with_usa.centres"]), float(aibe["temperature"])
        self._split = read_split(runs["aibe"])

        self._text = read_terms(runs["pzsc"])
        self._describe, self._text_model = part_describer(runs["pzsc"]), part_classifiers(runs["pzsc"])

        names = {kind: cast(str, run.manifest.backbone) for kind, run in runs.items()}
        backbones = {name: Backbone(name, device).loaded() for name in set(names.values())}
        self._backbone_of = {kind: backbones[name] for kind, name in names.items()}

    def ground(self, photo: Photo) -> dict[str, Any]:
        """The object that `zsl ground --json` prints, less the file's name."""
        frame = self._backbone_of["locator"]([photo.image])
        located = self._locator.locate(*frame)
        bird_score = self._locator.bird_score(located)[0]
        grounding: dict[str, Any] = {
            "size": list(photo.size),
            "bird": None,
            "keypoints": {},
            "parts": {},
            "species": [],
        }
        if bird_score < BIRD_FROM:
            return grounding

        bird = located.boxes * np.tile(photo.size, 2)
        crop = [photo.cut(bird[0])]
        passes = {
            backbone: backbone(crop) for backbone in {self._backbone_of[kind] for kind in ("detector", "aibe", "pzsc")}
        }
        features = {kind: passes.get(backbone, frame) for kind, backbone in self._backbone_of.items()}
        keypoints, _, parts = self._detector.detect(features["detector"].patches, bird)
        probabilities = softmax(self._recogniser.score(features["aibe"].whole.float().numpy())[0] / self._temperature)
        likeliest = np.argsort(-probabilities)[:SPECIES_LISTED]
        part_features = self._describe(pool_parts(features["pzsc"].patches, parts, self._describe.grid))
        article = self._article_for(self._split.classes[likeliest[0]], part_features)
        term_scores = self._text_model.term_scores(part_features[0]) * self._text.weights[article]

        grounding["bird"] = {"box": _rounded(bird[0], 1), "score": round(float(bird_score), 4)}
        for name, point in zip(self._detector.anatomy.keypoints, to_pixels(keypoints, bird)[0], strict=True):
            grounding["keypoints"][name] = _rounded(point[:2], 1) + _rounded(point[2:], 4)
        for name, box, scores in zip(self._detector.anatomy.parts, to_pixels(parts, bird)[0], term_scores, strict=True):
            found = {"box": _rounded(box[:4], 1), "score": round(float(box[4]), 4), "terms": self._top_terms(scores)}
            grounding["parts"][name] = found if is_present(box) else None
        grounding["species"] = [self._species(label, probabilities[label]) for label in likeliest]
        return grounding | {"article": self._text.classes[article]}

    def _article_for(self, likeliest: str, part_features: np.ndarray) -> int:
        """The likeliest species' article or, if the text model lacks it, that of its own best guess."""
        if likeliest in self._text.classes:
            return self._text.classes.index(likeliest)
        return int(self._text_model.score(part_features).argmax())

    def _top_terms(self, scores: np.ndarray) -> list[dict[str, Any]]:
        best = [column for column in np.argsort(-scores)[:TERMS_LISTED] if scores[column] > 0]
        return [{"term": self._text.terms[column], "score": float(f"{scores[column]:.4g}")} for column in best]

    def _species(self, label: int, probability: float) -> dict[str, Any]:
        name, seen = self._split.classes[label], not self._split.unseen[label]
        return {"class": name, "name": species_name(name), "score": float(f"{probability:.4g}"), "seen": seen}


def _rounded(values: np.ndarray, digits: int) -> list[float]:
    return [round(float(value), digits) for value in values]
