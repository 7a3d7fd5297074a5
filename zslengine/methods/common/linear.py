"""What ESZSL and ZSLNS share without torch: their settings, and a linear classifier for each class."""

from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from zslengine.core.settings import DescribedSettings
from zslengine.methods.model import Recogniser


class BilinearSettings(DescribedSettings):
    features: Literal["whole", "parts"] = Field(
        "whole", description="One feature of the whole bird, or its parts' features end to end."
    )
    variance_weight: float = Field(ge=1e-6, le=1e9, description="Keeps the predicted classifiers small.")

    @property
    def uses_parts(self) -> bool:
        return self.features == "parts"


def unit_vectors(features: np.ndarray) -> np.ndarray:
    from sklearn.preprocessing import normalize  # pages need the rest of this file, and not this slow import

    return normalize(features.reshape(len(features), -1))


@dataclass(frozen=True)
class LinearClassifiers:
    classifiers: np.ndarray  # (feature width, classes)

    def score(self, features: np.ndarray) -> np.ndarray:
        return unit_vectors(features) @ self.classifiers


class LinearModel(Recogniser[LinearClassifiers]):
    def save(self, fitted: LinearClassifiers) -> None:
        self.run.write_arrays("weights", asdict(fitted))

    def load(self) -> LinearClassifiers:
        return LinearClassifiers(**self.run.read_arrays("weights"))
