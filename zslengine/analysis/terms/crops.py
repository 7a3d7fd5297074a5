"""The part crops that respond most to a term, from what a text model and its detector stored."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zslengine.analysis.photo_files import photo_rows
from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.anatomy import is_present, to_pixels
from zslengine.data.dataset import UNLABELLED, Dataset, species_name
from zslengine.methods.model import FindsParts, LinksTerms
from zslengine.methods.registry import model_of
from zslengine.store.evaluation import scored_rows
from zslengine.store.run import RunFolder

PER_SPECIES = 2


@dataclass(frozen=True)
class PartCrop:
    file: Path | None  # None with no data set
    path: str  # as in the split
    photographer: str
    species: str
    seen: bool | None  # None with no label
    box: np.ndarray  # in the pixels of the file, or else from 0 to 1
    response: float


class TermResponses:
    """Over the test photos at hand, or with no data set over them all.

    A training photo would respond to its own article's terms by construction.
    """

    def __init__(self, run: RunFolder, dataset: Dataset | None) -> None:
        self._model = model_of(run, LinksTerms)
        self._split, detector = self._model.split, model_of(self._model.feature_source(), FindsParts)
        rows = np.arange(len(self._split.paths)) if dataset is None else photo_rows(self._split, dataset)
        tested = scored_rows(self._split)
        self._tested = tested = tested[rows[tested] >= 0]
        self._dataset, self._rows = dataset, rows[tested]
        self._labels = self._split.labels[tested]
        self._features, found = detector.part_features()[tested], detector.found()
        self._boxes = found.parts[tested].astype(float)
        if dataset is not None:
            birds = dataset.bird_boxes()[self._rows] if found.birds is None else found.birds[tested]
            self._boxes = to_pixels(self._boxes, birds)

    def __len__(self) -> int:
        return len(self._rows)

    def strongest(self, term: str, part: str, count: int) -> list[PartCrop]:
        """Best first, and few of any one species."""
        at, column = ANATOMIES[self._split.dataset].parts.index(part), self._model.terms.terms.index(term)
        responses = self._model.responses(self._features, at, column) * is_present(self._boxes[:, at])
        crops: list[PartCrop] = []
        taken: Counter[int] = Counter()
        for photo in np.argsort(-responses):
            if responses[photo] <= 0 or len(crops) == count:
                break
            label = self._labels[photo]
            taken[label] += label != UNLABELLED
            if taken[label] <= PER_SPECIES and self._is_unchanged(photo):
                crops.append(self._crop(photo, at, float(responses[photo])))
        return crops

    def _is_unchanged(self, photo: int) -> bool:
        return self._dataset is None or self._split.shows(self._tested[photo], self._dataset, self._rows[photo])

    def _crop(self, photo: int, part: int, response: float) -> PartCrop:
        row, label, dataset = self._rows[photo], self._labels[photo], self._dataset
        return PartCrop(
            file=None if dataset is None else dataset.file(row),
            path=(self._split if dataset is None else dataset).paths[row],
            photographer=dataset.photographers[row] if dataset is not None and dataset.photographers else "",
            species="Unlabelled" if label == UNLABELLED else species_name(self._split.classes[label]),
            seen=None if label == UNLABELLED else not self._split.unseen[label],
            box=self._boxes[photo, part, :4],
            response=response,
        )
