"""AIBE's twins: class centres trained without and with USA."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import softmax

from zslengine.core.errors import UserError
from zslengine.maps.atlas import Atlas, has_full_atlas
from zslengine.methods.aibe.atlas import TWINS, read_full_atlas, read_unseen_maps
from zslengine.methods.classification import WHOLE_BIRD, Classification
from zslengine.methods.common.centres import TrainedCentres
from zslengine.methods.model import HasCentres, NamesPhotos, Recogniser
from zslengine.store.catalogue import with_content
from zslengine.store.evaluation import scored_rows
from zslengine.store.run import RunFolder
from zslengine.store.tables import has_features, read_features

if TYPE_CHECKING:
    from zslengine.birds.parts.features import BirdCrop


class Twins(NamedTuple):
    without_usa: TrainedCentres
    with_usa: TrainedCentres
    temperature: float = 1

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.with_usa.score(features)


class AibeModel(Recogniser[Twins], HasCentres, NamesPhotos):
    def save(self, fitted: Twins) -> None:
        weights = {"temperature": np.array(fitted.temperature)}
        for name, twin in zip(TWINS, fitted[:2], strict=True):
            weights[f"{name}.centres"] = twin.centres
            weights |= {f"{name}.{layer}": values.astype(np.float16) for layer, values in twin.weights.items()}
        self.run.write_arrays("weights", weights)

    def load(self) -> Twins:
        stored = self.run.read_arrays("weights")
        without_usa, with_usa = (
            {key.partition(".")[2]: values for key, values in stored.items() if key.startswith(f"{name}.")}
            for name in TWINS
        )
        twins = [TrainedCentres(own.pop("centres"), own, {}) for own in (without_usa, with_usa)]
        return Twins(twins[0], twins[1], float(stored["temperature"]))

    def classify(self, crop: "BirdCrop") -> Classification:
        scores = self.score(crop.whole).T
        probabilities = softmax(scores[:, 0] / self.fitted.temperature)
        return Classification(self.split.classes, self.split.unseen, (WHOLE_BIRD,), scores, probabilities)

    def atlas(self) -> Atlas:
        try:
            return (read_full_atlas if has_full_atlas(self.run) else read_unseen_maps)(self.run, self.split)
        except LookupError as error:
            raise self.run.damaged("map", error) from error

    def centres(self) -> dict[str, np.ndarray]:
        return {name: twin.centres for name, twin in zip(TWINS, self.fitted[:2], strict=True)}

    def feature_source(self) -> RunFolder:
        run, built_on = self.run, self.run.manifest.built_on
        if source := run if has_features(run) else with_content(built_on, run):
            return source
        remedy = "Copy the run that it was built on into the workspace" if built_on else "Train it again"
        raise UserError(f"The features of {run.name} are not at hand. {remedy}.")

    def photo_features(self) -> tuple[np.ndarray, list[str]]:
        if (source := self.feature_source()) == self.run:
            return read_features(source, "test"), [self.split.paths[row] for row in scored_rows(self.split)]
        return read_features(source, "whole"), self.split.paths
