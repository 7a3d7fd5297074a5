"""A folder's answers, from its stored features and its guide as that is now. This is quick, and imports no torch."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import get_args

import numpy as np
from PIL import Image

from zslengine.core.errors import UserError
from zslengine.data.photos import decode_photo, photo_bytes
from zslengine.guides.constants import constants
from zslengine.guides.evidence import built_in_models
from zslengine.guides.fusion import KINDS, speaking_for
from zslengine.guides.links import Links
from zslengine.guides.namer import GuideNamer
from zslengine.guides.ranking import UNCORRECTED, Ranking, Status, rank_alone, rank_together
from zslengine.guides.telling_marks import TellingMark, filled_in, telling_marks
from zslengine.guides.texts import model_key
from zslengine.pipelines.guides.readings import bird_models_key, photo_digest
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import change_guide, open_guide
from zslengine.store.guides.guide import NO_BIRD, NOT_LISTED, Example, FieldGuide
from zslengine.store.guides.sorts import PhotoFile, StoredSort, read_sort

UNKNOWN_NAMES = (
    "Most birds fit no listed species. If the guide's names are not the usual English ones, "
    "sort by descriptions and photos alone."
)


@dataclass(frozen=True)
class SortedPhoto:
    photo: str  # its path under the folder
    status: Status
    file: PhotoFile
    row: int | None = None  # among the photos in which a bird was found
    species: str | None = None  # the likeliest, whatever the status
    score: float | None = None  # its probability
    runner_up: str | None = None
    runner_up_score: float | None = None
    unlisted: float | None = None  # the probability of none of the guide's species
    corrected: bool = False

    @property
    def doubt(self) -> float:
        """How likely its likeliest answer is to be wrong, be that a species or none of them."""
        return 0 if self.score is None or self.corrected else 1 - max(self.score, self.unlisted or 0)


class SortedFolder:
    def __init__(self, stored: StoredSort, namer: GuideNamer) -> None:
        self.stored, self.namer, self.guide = stored, namer, namer.guide
        self.request, self.name = stored.contents.request, stored.contents.request.name

    @property
    def notes(self) -> list[str]:
        mostly_unlisted = self.namer.uses_names and 2 * self.counts["not listed"] > len(self.stored.vectors)
        return [*self.stored.contents.notes, *([UNKNOWN_NAMES] if mostly_unlisted and self.namer.kinds[1:] else [])]

    @cached_property
    def photos(self) -> list[SortedPhoto]:
        """In the order of their paths."""
        rows = iter(range(len(self.stored.vectors)))
        return [self._photo(file, next(rows) if file.birds else None) for file in self.stored.contents.files]

    @property
    def counts(self) -> dict[Status, int]:
        counted = Counter(photo.status for photo in self.photos)
        return {status: counted[status] for status in get_args(Status)}

    def for_review(self) -> list[SortedPhoto]:
        """The doubtful ones first, and within that the most doubtful."""
        return sorted(self.photos, key=lambda photo: (photo.status != "doubtful", photo.score is None, -photo.doubt))

    def find(self, path: str) -> SortedPhoto:
        if found := next((photo for photo in self.photos if photo.photo == path), None):
            return found
        raise UserError(f"{path[:200]!r} was not among the photos of {self.request.folder}. Sort the folder again.")

    def file_of(self, photo: SortedPhoto) -> Path:
        return self.request.folder / photo.photo

    def picture(self, photo: SortedPhoto) -> Image.Image | None:
        """Its clearest bird, or all of it. None if the file is gone, damaged or no longer the photo that was sorted."""
        if photo.file.error:
            return None
        with suppress(UserError):
            if photo_digest(content := photo_bytes(self.file_of(photo))) == photo.file.digest:
                whole = decode_photo(content)
                return whole.cut(whole.around(photo.file.birds[0][:4])) if photo.file.birds else whole.image
        return None

    def evidence(self, photo: SortedPhoto) -> dict[str, float]:
        """Each kind's own log likelihood ratio for the photo's species."""
        return {} if photo.row is None or photo.species is None else self._by_kind[photo.row]

    def named_by(self, photo: SortedPhoto) -> list[str]:
        return ["correction"] if photo.corrected else speaking_for(self.evidence(photo))

    def telling_marks(self, photo: SortedPhoto) -> list[TellingMark]:
        """Between its species and the runner-up."""
        if photo.row is None or photo.runner_up is None:
            return []
        species, rival = (self._marks_of(label) for label in self.ranking.labels[photo.row, :2])
        return telling_marks(species, rival, self.stored.marks[photo.row].astype(np.float32))

    def taught(self, guide: FieldGuide, answers: Mapping[str, str | None]) -> FieldGuide:
        """The guide with these corrections, by the photos' paths. Nothing is written."""
        for path, answer in answers.items():
            photo, example = self.find(path), None
            if photo.file.error:
                raise UserError(f"{path} could not be read, so it cannot be named. Replace it, and sort again.")
            if photo.row is not None:
                vector, marks = self.stored.vectors[photo.row], self.stored.marks[photo.row]
                example = Example(photo.file.digest, vector, marks, built_in_models().detector_hash)
            guide = guide.correcting(photo.file.digest, answer, example)
        return guide

    def correct(self, answers: Mapping[str, str | None]) -> "SortedFolder":
        """Each answer is a species (a new one is added), NOT_LISTED, NO_BIRD, or None to take a correction back."""
        return _by_guide(self.stored, change_guide(self.guide.name, lambda guide: self.taught(guide, answers)), None)

    @cached_property
    def cues(self) -> np.ndarray:
        return self.namer.cues(self.stored.vectors, self.stored.marks, self.stored.images)

    @property
    def appearance(self) -> np.ndarray:
        return self.cues[:, : self.stored.vectors.shape[1]]

    @cached_property
    def ranking(self) -> Ranking:
        """A row for each photo in which a bird was found."""
        none = len(self.guide.species)
        labels = {name: label for label, name in enumerate(self.guide.names)} | {NOT_LISTED: none, NO_BIRD: none}
        answers = (self.guide.corrections.get(file.digest, "") for file in self.stored.contents.files if file.birds)
        corrected = np.array([labels.get(answer, UNCORRECTED) for answer in answers], int)
        if self.request.alone or len(corrected) < 2:
            return rank_alone(self.cues, self.namer.classifier, corrected)
        links = Links(self.stored.link_rows, self.stored.link_strengths)
        settings = constants().refinement[self.namer.evidence.leading_kind]
        return rank_together(self.cues, self.namer.classifier, self.appearance, links, corrected, settings)

    @cached_property
    def _by_kind(self) -> list[dict[str, float]]:
        return self.namer.by_kind(self.cues, self.ranking.labels[:, 0])

    def _photo(self, file: PhotoFile, row: int | None) -> SortedPhoto:
        answer = self.guide.corrections.get(file.digest)
        photo = SortedPhoto(file.path, "unreadable" if file.error else "no bird", file, row, corrected=bool(answer))
        if answer == NO_BIRD or (row is None and answer is None):
            return photo
        if row is None:  # the user saw a bird that the finder missed
            if answer == NOT_LISTED:
                return replace(photo, status="not listed", unlisted=1.0)
            return replace(photo, status="named", species=answer, score=1.0, unlisted=0.0)
        names = [self.guide.names[label] for label in self.ranking.labels[row, :2]]
        scores = self.ranking.probabilities[row, :2].tolist()
        status, unlisted = self.ranking.statuses[row], float(self.ranking.unlisted[row])
        photo = replace(photo, status=status, species=names[0], score=scores[0], unlisted=unlisted)
        return replace(photo, runner_up=names[1], runner_up_score=scores[1]) if names[1:] else photo

    def _marks_of(self, label: int) -> np.ndarray:
        """Where the guide says nothing of a trait, the photos that were named so speak."""
        named = (self.ranking.labels[:, 0] == label) & np.equal(self.ranking.statuses, "named")
        shown = self.stored.marks[named].sum(axis=0, dtype=np.float32) / max(named.sum(), 1)
        return filled_in(self.namer.marks(label), shown)


def open_sort(name: str, guide: FieldGuide | None = None, cache: ArrayCache | None = None) -> SortedFolder:
    """`guide` stands in for the stored one, as for a visitor's trial."""
    stored = read_sort(name)
    if stored.contents.bird_models != bird_models_key():
        raise UserError(f"{stored.contents.request.folder} was read by earlier models. Sort it again.")
    return _by_guide(stored, guide or open_guide(stored.contents.request.guide), cache)


def printable(path: str | Path) -> str:
    """A file's name need not be valid Unicode, which a page must be."""
    return str(path).encode(errors="backslashreplace").decode()


def _by_guide(stored: StoredSort, guide: FieldGuide, cache: ArrayCache | None) -> SortedFolder:
    use, contents = stored.contents.request.use or list(KINDS), stored.contents
    if contents.image_text_model is None:
        use = [kind for kind in use if kind != "names"]
    namer = GuideNamer(guide, use, cache)
    if contents.image_text_model and not (
        namer.uses_names and contents.image_text_model == model_key(str(guide.model))
    ):
        raise UserError(
            f"The guide {guide.name} has another image-and-text model now, or the cache was cleared. "
            f"Sort {contents.request.folder} again."
        )
    return SortedFolder(stored, namer)
