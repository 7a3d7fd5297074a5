"""A trained part detector, with what it found in its split's photos."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from zslengine.birds.anatomy import ANATOMIES
from zslengine.birds.parts.features import PartReducer, StoredParts
from zslengine.core.files import Arrays
from zslengine.methods.model import FindsParts
from zslengine.store.tables import write_features

if TYPE_CHECKING:
    import torch

    from zslengine.birds.parts.detector import PartDetector


class DetectorWeights(NamedTuple):
    network: Arrays
    reducer: PartReducer


class DetectorModel(FindsParts):
    def save(self, fitted: DetectorWeights) -> None:
        self.run.write_arrays("weights", fitted.network)
        self.run.write_arrays("reducer", asdict(fitted.reducer))

    def load(self) -> DetectorWeights:
        return DetectorWeights(self.run.read_arrays("weights"), self.reducer())

    def save_photos(self, whole: np.ndarray, parts: np.ndarray, found: StoredParts) -> None:
        write_features(self.run, whole=whole, parts=parts)
        self.run.write_arrays("boxes", {name: table for name, table in found._asdict().items() if table is not None})

    def save_detections(self, rows: np.ndarray, keypoints: np.ndarray, parts: np.ndarray) -> None:
        self.run.write_arrays("detections", {"rows": rows.astype(np.int32), "keypoints": keypoints, "parts": parts})

    def detector(self, device: "torch.device") -> "PartDetector":
        from zslengine.birds.parts.detector import PartDetector
        from zslengine.encoders.heads import restore_head

        return restore_head(PartDetector, self.fitted.network, device, ANATOMIES[self.run.manifest.dataset])

    def reducer(self) -> PartReducer:
        return PartReducer(**self.run.read_arrays("reducer"))

    def found(self) -> StoredParts:
        return StoredParts(**self.run.read_arrays("boxes"))

    def detections(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        stored = self.run.read_arrays("detections")
        return stored["rows"], stored["keypoints"], stored["parts"]
