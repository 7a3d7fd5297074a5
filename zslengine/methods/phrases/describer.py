"""A typed description as a class: it ranks the stored photos, and competes with the articles. No training, no torch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.birds.phrases.parser import visual_phrases
from zslengine.birds.phrases.phrase import Phrase
from zslengine.birds.phrases.storage import read_texts
from zslengine.core.errors import UserError
from zslengine.data.dataset import UNLABELLED, species_name
from zslengine.methods.common.centre_prior import CentreRidge
from zslengine.methods.common.whitened_centres import WhitenedCentres, photo_vectors
from zslengine.methods.common.whitening import unit
from zslengine.methods.phrases.description_space import DescriptionSpace, similarity
from zslengine.methods.phrases.mark_match import MarkMatch
from zslengine.store.catalogue import detector_of, marks_of
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_features, read_split

MAX_CHARACTERS = 50_000
RIVALS_LISTED = 4
# A typed description has few telling terms, so its marks count for more than an article's do in training.
MARK_EMPHASIS = 4


@dataclass(frozen=True)
class Described:
    phrases: list[Phrase]
    weights: np.ndarray  # its score is their product with an embedded photo


def _phrases_in(text: str) -> list[Phrase]:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The description is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    if not (phrases := visual_phrases(text)):
        raise UserError(
            "The text has nothing visual in it. In English, give a part's colour, pattern or shape, "
            "as in: yellow breast, streaked wings, hooked bill."
        )
    return phrases


class Describer:
    def __init__(self, run: RunFolder) -> None:
        weights, self._settings = run.read_arrays("weights"), run.manifest.settings
        self.split, self._run, self._space = read_split(run), run, DescriptionSpace(read_texts(run))
        self._appearance, self._marks = WhitenedCentres.restore(weights), MarkMatch.restore(weights, "marks.")
        seen = ~self.split.unseen
        self._seen = self._space.classes[seen]
        self._ridge = CentreRidge(self._similarity(self._seen), self._appearance.centres[seen], self._settings["ridge"])
        # For a fair contest, every species is placed by its article alone, as if it had no photos.
        centres = self._ridge.predict(self._similarity(self._space.classes))
        centres[seen] = self._ridge.left_out()
        self._articles = self._weights(centres, self._space.classes)

    def describe(self, text: str) -> Described:
        phrases = _phrases_in(text)
        vector = self._space.vector(text)[None]
        return Described(phrases, self._weights(self._ridge.predict(self._similarity(vector)), vector)[0])

    def rank(self, described: Described, count: int, *, unseen_only: bool = False) -> dict[str, Any]:
        """The split's photos that fit best, and the species whose photos fit best on average."""
        split, scores = self.split, self._photos @ described.weights
        known, classes = split.labels != UNLABELLED, len(split.classes)
        sizes = np.bincount(split.labels[known], minlength=classes)
        means = np.bincount(split.labels[known], scores[known], classes) / sizes.clip(min=1)
        allowed = (split.unseen | (not unseen_only)) & (sizes > 0)
        rows, labels = np.argsort(-scores), np.argsort(-means)
        return {
            "photos": [
                {"path": split.paths[row], **self._entry(split.labels[row], scores[row])}
                for row in rows[(~known | allowed[split.labels])[rows]][:count]
            ],
            "species": [self._entry(label, means[label]) for label in labels[allowed[labels]][:count]],
        }

    def contest(self, described: Described, features: np.ndarray) -> dict[str, Any]:
        """The description's place among the articles, for one photo."""
        photo = self._embed(features[None])[0]
        own, scores = float(described.weights @ photo), self._articles @ photo
        return {
            "score": round(own, 4),
            "rank": int((scores > own).sum()) + 1,
            "of": len(scores) + 1,
            "rivals": [self._entry(label, scores[label]) for label in np.argsort(-scores)[:RIVALS_LISTED]],
        }

    def _entry(self, label: int, score: float) -> dict[str, Any]:
        if label == UNLABELLED:
            return {"class": None, "name": "unlabelled", "score": round(float(score), 4), "seen": False}
        name, seen = self.split.classes[label], not self.split.unseen[label]
        return {"class": name, "name": species_name(name), "score": round(float(score), 4), "seen": seen}

    @cached_property
    def _photos(self) -> np.ndarray:
        keeps_features = (self._run.folder / "features.safetensors").is_file()
        source, marks = self._run if keeps_features else detector_of(self._run), marks_of(self._run)
        parts = read_features(source, "parts") if self._settings["features"] == "both" and not keeps_features else None
        vectors = photo_vectors(read_features(source, "whole"), parts)
        probabilities = read_features(marks, "marks") if marks else np.zeros((len(vectors), len(MARKS)), np.float32)
        return self._embed(np.hstack([vectors, probabilities]))

    def _embed(self, features: np.ndarray) -> np.ndarray:
        vectors, probabilities = np.split(features, [-len(MARKS)], axis=1)
        return np.hstack([self._appearance.embed(vectors), self._marks.embed(probabilities)])

    def _similarity(self, vectors: np.ndarray) -> np.ndarray:
        return similarity(vectors, self._seen, self._settings["phrase_weight"])

    def _weights(self, centres: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        claims = vectors[:, -len(MARKS) :]
        return np.hstack([unit(centres), MARK_EMPHASIS * self._settings["mark_weight"] * claims])
