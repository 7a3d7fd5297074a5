"""The part crops that respond most to a term or a phrase, from what a text model and its detector stored."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zslengine.analysis.photo_files import photo_rows
from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.anatomy import is_present, to_pixels
from zslengine.data.dataset import UNLABELLED, Dataset, species_name
from zslengine.methods.model import FindsParts, LinksTerms, PointsAtPhrases
from zslengine.methods.registry import can, model_of
from zslengine.store.catalogue import detector_of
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


def detector_behind(run: RunFolder) -> RunFolder:
    return detector_of(run) if can(run, PointsAtPhrases) else model_of(run, LinksTerms).feature_source()


class TermResponses:
    """Over the test photos at hand, or with no data set over them all.

    A training photo would respond to its own article's terms by construction.
    """

    def __init__(self, run: RunFolder, dataset: Dataset | None) -> None:
        self._model: LinksTerms | PointsAtPhrases
        self._model = model_of(run, PointsAtPhrases) if can(run, PointsAtPhrases) else model_of(run, LinksTerms)
        self._split, detector = self._model.split, model_of(detector_behind(run), FindsParts)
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

    def strongest(self, term: str, part: str, count: int, of_class: int | None = None) -> list[PartCrop]:
        """Best first: of one class, or else few of any one. For a reader, the term is any phrase."""
        at = ANATOMIES[self._split.dataset].parts.index(part)
        if isinstance(self._model, LinksTerms):
            responses = self._model.responses(self._features, at, self._model.terms.terms.index(term))
        else:
            responses = self._model.responses(term)[self._tested]
        responses = responses * is_present(self._boxes[:, at]) * (of_class is None or self._labels == of_class)
        crops: list[PartCrop] = []
        taken: Counter[int] = Counter()
        for photo in np.argsort(-responses):
            if responses[photo] <= 0 or len(crops) == count:
                break
            label = self._labels[photo]
            taken[label] += label != UNLABELLED and of_class is None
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
