"""A guide, ready to name birds."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.marks.vocabulary import MARKS
from zslengine.birds.phrases.phrase import Phrase
from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.progress import SILENT, Progress
from zslengine.guides.constants import constants
from zslengine.guides.evidence import built_in_models, encoded_descriptions, encoded_names, gather, kinds_to_use
from zslengine.guides.fusion import KINDS, centred, classifier, photo_cues
from zslengine.guides.links import Links, link
from zslengine.guides.ranking import probabilities_alone
from zslengine.guides.telling_marks import filled_in
from zslengine.guides.texts import without_names
from zslengine.methods.classification import REMAINDER, Classification
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.guide import FieldGuide

NAME = "name"


class GuideNamer:
    """A name that has not been encoded yet is no evidence, so this never needs the image-and-text model itself."""

    def __init__(
        self,
        guide: FieldGuide,
        use: Collection[str] | None = None,
        cache: ArrayCache | None = None,
        progress: Progress = SILENT,
    ) -> None:
        cache, kinds = cache or ArrayCache(), kinds_to_use(guide, use)
        self.guide, self._models = guide, built_in_models()
        self._descriptions: list[Arrays | None] = [None] * len(guide.species)
        if "descriptions" in kinds:
            self._descriptions = encoded_descriptions(guide, cache, progress)
        names, self._groups = encoded_names(guide if "names" in kinds else replace(guide, model=None), cache)
        self.uses_names = bool(names.shape[1])
        self._is_calibrated = self.uses_names and guide.model == constants().image_text_model
        if not self._is_calibrated:
            names, self._groups = centred(names, self._groups)
        self.fusion = constants().with_that_model if self._is_calibrated else constants().with_any_model
        self.evidence = gather(
            guide, self._descriptions, names, photos="photos" in kinds, weak_on_latin=self._is_calibrated
        )
        self.kinds = [kind for at, kind in enumerate(KINDS) if self.evidence.kinds[:, at].any()]
        if not self.kinds:
            raise UserError(
                f"The guide {guide.name} cannot name a bird yet. Encode its names, or add descriptions or photos."
            )

    @cached_property
    def classifier(self) -> np.ndarray:
        return classifier(self.evidence, self.fusion.weights)

    def cues(self, vectors: np.ndarray, marks: np.ndarray, images: np.ndarray | None) -> np.ndarray:
        """`images` are the birds' embeddings by the guide's model, which only names need."""
        if not self.uses_names or images is None:
            images = np.zeros((len(vectors), self.evidence.names.shape[1]), np.float32)
        appearance, embedded_marks = self._models.text.embed(vectors.astype(np.float32), marks.astype(np.float32))
        known, scale = self._models.seen_centres, not self._is_calibrated
        return photo_cues(appearance, embedded_marks, images.astype(np.float32), self._groups, known, scale=scale)

    def links(self, vectors: np.ndarray, images: np.ndarray) -> Links:
        usable = images.astype(np.float32) if self._is_calibrated else np.zeros((len(vectors), 0), np.float32)
        return link(self._models.appearance(vectors.astype(np.float32)), usable, self.fusion.links)

    def classify(self, vector: np.ndarray, marks: np.ndarray, cues: np.ndarray) -> Classification:
        """For one photo. The contributions add up to each species' log likelihood ratio."""
        ratios, names = self.classifier @ cues, self.evidence.names.shape[1]
        ends = np.cumsum([len(vector), self._models.claims_width, names])
        of_appearance, of_marks, of_name, _ = np.split(self.classifier, ends, axis=1)
        shares, sources = self._models.text.part_shares(of_appearance, of_marks, vector, marks), list(ALL_PARTS)
        if self.uses_names:
            shares, sources = np.c_[shares, of_name @ cues[ends[1] : ends[2]]], [*sources, NAME]
        return Classification(
            self.guide.names,
            self.evidence.photo_counts == 0,
            (*sources, REMAINDER),
            np.c_[shares, ratios - shares.sum(axis=1)],
            probabilities_alone(ratios)[:-1],
        )

    def by_kind(self, cues: np.ndarray, labels: np.ndarray) -> list[dict[str, float]]:
        """For each photo and a species of it: the log likelihood ratio by each kind alone."""
        distinct, at = np.unique(labels, return_inverse=True)
        ratios = {
            kind: np.einsum("pc,pc->p", cues, classifier(self.evidence.only([kind], distinct), self.fusion.weights)[at])
            for kind in self.kinds
        }
        return [
            {kind: round(float(ratios[kind][row]), 2) for kind in compress(KINDS, self.evidence.kinds[label])}
            for row, label in enumerate(labels)
        ]

    def phrases(self, label: int) -> list[Phrase]:
        species = self.guide.species[label]
        if species.built_in and not species.description:
            return self._models.text.phrases()[species.built_in]
        return [phrase for phrase in self._models.text.place(without_names(species)).phrases if phrase.marks]

    def marks(self, label: int) -> np.ndarray:
        """(marks,) from 0 to 1, as its description states them or else its examples show them."""
        described, examples = self._descriptions[label], self.guide.species[label].examples
        shown = sum((each.marks for each in examples), np.zeros(len(MARKS))) / max(len(examples), 1)
        return filled_in(described["marks"], shown) if described else shown
