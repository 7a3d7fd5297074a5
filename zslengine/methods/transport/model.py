"""Aligned centres among whitened features, with probabilities and each part's share of a score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.parts.features import BirdCrop
from zslengine.data.splits import Role
from zslengine.methods.classification import REMAINDER, WHOLE_BIRD, Classification
from zslengine.methods.common.calibration import Calibration
from zslengine.methods.common.whitened_centres import WhitenedCentres, WhitenedModel, photo_vectors
from zslengine.methods.model import DetectsNovelty
from zslengine.methods.transport.part_shares import PartShares


@dataclass(frozen=True)
class CalibratedCentres(WhitenedCentres):
    calibration: Calibration


class TransportModel(WhitenedModel[CalibratedCentres], DetectsNovelty):
    def save(self, fitted: CalibratedCentres) -> None:
        self.run.write_arrays("weights", fitted.arrays() | fitted.calibration.arrays())

    def load(self) -> CalibratedCentres:
        stored = WhitenedCentres.restore(weights := self.run.read_arrays("weights"))
        calibration = Calibration(stored.centres, float(weights["temperature"]), float(weights["familiar_from"]))
        return CalibratedCentres(stored.whitening, stored.centres, calibration)

    def loaded(self) -> Self:
        _ = self._shares
        return super().loaded()

    def classify(self, crop: BirdCrop) -> Classification:
        weights, vector = self.fitted.as_linear(self.photo_vector(crop))
        contributions = self._shares(weights, vector) if self._shares else weights @ vector[:, None]
        sources = (*ALL_PARTS, REMAINDER) if self._shares else (WHOLE_BIRD,)
        probabilities = self.fitted.calibration.probabilities(contributions.sum(axis=1))
        return Classification(self.split.classes, self.split.unseen, sources, contributions, probabilities)

    def is_unfamiliar(self, classification: Classification) -> bool:
        return self.fitted.calibration.is_unfamiliar(classification.contributions.sum(axis=1))

    @cached_property
    def _shares(self) -> PartShares | None:
        if self.detector is None:
            return None
        training = self.split.rows(Role.TRAIN)
        whole, parts = self.detector.whole_features()[training], self.detector.part_features()[training]
        return PartShares(photo_vectors(whole, parts), whole.shape[1], parts.shape[1])
