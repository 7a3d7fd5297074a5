"""The part crops that respond most to a term, from what a text model and its detector stored."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zslengine.analysis.photo_files import photo_rows
from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.anatomy import is_present, to_pixels
from zslengine.data.dataset import UNLABELLED, Dataset, species_name
from zslengine.store.catalogue import detector_of
from zslengine.store.evaluation import scored_rows
from zslengine.store.run import RunFolder
from zslengine.store.tables import found_birds, read_features, read_split, read_terms

PER_SPECIES = 2


@dataclass(frozen=True)
class PartCrop:
    file: Path
    path: str  # as in the split
    photographer: str
    species: str
    seen: bool | None  # None with no label
    box: np.ndarray  # in the pixels of the file
    response: float


def uses_stored_features(run: RunFolder) -> bool:
    """Annotated boxes, an encoder and ready-made features all give features that no run keeps."""
    settings = run.manifest.settings
    return bool(run.manifest.built_on) and (settings["boxes"], settings["part_features"]) == ("detected", "pooled")


class TermResponses:
    """Over the test photos at hand. A training photo would respond to its own article's terms by construction."""

    def __init__(self, run: RunFolder, dataset: Dataset) -> None:
        detector, self._split, text = detector_of(run), read_split(run), read_terms(run)
        rows, tested = photo_rows(self._split, dataset), scored_rows(self._split)
        self._tested = tested = tested[rows[tested] >= 0]
        self._dataset, self._rows = dataset, rows[tested]
        self._labels = self._split.labels[tested]
        self._features = read_features(detector, "parts")[tested]
        boxes = detector.read_arrays("boxes")["parts"][tested].astype(float)
        birds = found_birds(detector)
        self._boxes = to_pixels(boxes, dataset.bird_boxes()[self._rows] if birds is None else birds[tested])
        self._terms, self._weights = text.terms, run.read_arrays("weights")
        self._wt = self._weights.get("wt", text.weights[~self._split.unseen])

    def __len__(self) -> int:
        return len(self._rows)

    def strongest(self, term: str, part: str, count: int) -> list[PartCrop]:
        """Best first, and few of any one species. A response is `PartClassifiers.term_scores`, which needs torch."""
        at, column = ANATOMIES[self._split.dataset].parts.index(part), self._terms.index(term)
        direction = self._weights["wx"][at] @ self._wt[:, column] * self._weights["strength"][at, column]
        responses = self._features[:, at] @ direction * is_present(self._boxes[:, at])
        crops: list[PartCrop] = []
        taken: Counter[int] = Counter()
        for photo in np.argsort(-responses):
            if responses[photo] <= 0 or len(crops) == count:
                break
            label = self._labels[photo]
            taken[label] += label != UNLABELLED
            if taken[label] <= PER_SPECIES and self._split.shows(self._tested[photo], self._dataset, self._rows[photo]):
                crops.append(self._crop(photo, at, float(responses[photo])))
        return crops

    def _crop(self, photo: int, part: int, response: float) -> PartCrop:
        row, label, dataset = self._rows[photo], self._labels[photo], self._dataset
        return PartCrop(
            file=dataset.file(row),
            path=dataset.paths[row],
            photographer=dataset.photographers[row] if dataset.photographers else "",
            species="Unlabelled" if label == UNLABELLED else species_name(self._split.classes[label]),
            seen=None if label == UNLABELLED else not self._split.unseen[label],
            box=self._boxes[photo, part, :4],
            response=response,
        )
