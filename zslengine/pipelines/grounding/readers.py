"""Finished runs as readers of one bird, each taking the backbone's features of its crop and its detected parts."""

import numpy as np
from scipy.special import softmax

from zslengine.birds.anatomy import BIRD
from zslengine.birds.parts.features import PartReducer, pool_parts
from zslengine.data.splits import Role
from zslengine.encoders.backbone import Features
from zslengine.methods.classification import REMAINDER, WHOLE_BIRD, Classification
from zslengine.methods.common.calibration import Calibration
from zslengine.methods.common.whitened_centres import WhitenedCentres, photo_vectors
from zslengine.methods.common.whitening import unit
from zslengine.methods.stored_models import part_classifiers, part_describer
from zslengine.methods.transport.part_shares import PartShares
from zslengine.store.catalogue import detector_of
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_features, read_split, read_terms

TERMS_LISTED = 5


class VectorReader:
    """The photo as a run of `transport` or `phrases` was trained to see it."""

    def __init__(self, run: RunFolder) -> None:
        has_parts = run.manifest.settings["features"] == "both"
        self._reducer = PartReducer(**detector_of(run).read_arrays("reducer")) if has_parts else None

    def __call__(self, features: Features, parts: np.ndarray) -> np.ndarray:
        reduced = self._reducer(pool_parts(features.patches, parts)) if self._reducer else None
        return photo_vectors(features.whole.float().numpy(), reduced)[0]


class TransportNamer:
    def __init__(self, run: RunFolder) -> None:
        weights = run.read_arrays("weights")
        self._vector, self._model, self._split = VectorReader(run), WhitenedCentres.restore(weights), read_split(run)
        self._confidence = Calibration(
            self._model.centres, float(weights["temperature"]), float(weights["familiar_from"])
        )
        self._shares = None
        if run.manifest.settings["features"] == "both":
            training = self._split.rows(Role.TRAIN)
            whole, parts = (read_features(detector_of(run), name)[training] for name in ("whole", "parts"))
            self._shares = PartShares(photo_vectors(whole, parts), whole.shape[1], parts.shape[1])

    def __call__(self, features: Features, parts: np.ndarray) -> Classification:
        weights, vector = self._model.as_linear(self._vector(features, parts))
        contributions = self._shares(weights, vector) if self._shares else weights @ vector[:, None]
        sources = (*BIRD.parts, REMAINDER) if self._shares else (WHOLE_BIRD,)
        probabilities = self._confidence.probabilities(contributions.sum(axis=1))
        return Classification(self._split.classes, self._split.unseen, sources, contributions, probabilities)

    def is_unfamiliar(self, classification: Classification) -> bool:
        return self._confidence.is_unfamiliar(classification.contributions.sum(axis=1))


class AibeNamer:
    def __init__(self, run: RunFolder) -> None:
        weights = run.read_arrays("weights")
        self._centres, self._temperature = weights["with_usa.centres"], float(weights["temperature"])
        self._split = read_split(run)

    def __call__(self, features: Features) -> Classification:
        scores = self._centres @ unit(features.whole.float().numpy()).T
        probabilities = softmax(scores[:, 0] / self._temperature)
        return Classification(self._split.classes, self._split.unseen, (WHOLE_BIRD,), scores, probabilities)


class TermRanker:
    """The paper's grounding: an article's terms, by what each adds to its class's score through a part."""

    def __init__(self, run: RunFolder) -> None:
        self._text, self._describe, self._model = read_terms(run), part_describer(run), part_classifiers(run)

    def __call__(self, features: Features, parts: np.ndarray, likeliest: str) -> tuple[str, list[dict[str, float]]]:
        """Takes the likeliest species' article or, if the model lacks it, that of its own best guess."""
        text, described = self._text, self._describe(pool_parts(features.patches, parts, self._describe.grid))
        row = text.classes.index(likeliest) if likeliest in text.classes else int(self._model.score(described).argmax())
        return text.classes[row], [
            {text.terms[at]: float(scores[at]) for at in np.argsort(-scores)[:TERMS_LISTED] if scores[at] > 0}
            for scores in self._model.term_scores(described[0]) * text.weights[row]
        ]
