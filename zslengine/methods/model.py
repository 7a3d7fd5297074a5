"""A run's trained model, and what it may be able to do. Pages and pipelines ask for these, never for a method."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

from zslengine.core.files import Arrays
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_features, read_split, read_terms

if TYPE_CHECKING:
    import torch
    from PIL import Image

    from zslengine.birds.finder.finder import BirdFinder
    from zslengine.birds.marks.reader import MarkReader
    from zslengine.birds.parts.detector import Detections, PartDetector
    from zslengine.birds.parts.features import BirdCrop, PartReducer, StoredParts
    from zslengine.birds.phrases.maps import BirdLooks, PhraseLinks, PhraseMap
    from zslengine.birds.phrases.phrase import Described, Phrase
    from zslengine.data.splits import Split
    from zslengine.data.term_weights import TermWeights
    from zslengine.encoders.backbone import Backbone
    from zslengine.maps.atlas import Atlas
    from zslengine.methods.classification import Classification

Fitted = TypeVar("Fitted")


class Model(ABC, Generic[Fitted]):
    """It alone knows its run's arrays, and reads them when they are first needed."""

    def __init__(self, run: RunFolder) -> None:
        self.run = run

    @abstractmethod
    def save(self, fitted: Fitted) -> None: ...

    @abstractmethod
    def load(self) -> Fitted: ...

    @cached_property
    def fitted(self) -> Fitted:
        try:
            return self.load()
        except LookupError as error:
            raise self.run.damaged("model", error) from error

    def loaded(self) -> Self:
        """Read now all that a new photo needs."""
        _ = self.fitted, self.split
        return self

    @cached_property
    def split(self) -> "Split":
        return read_split(self.run)


class StateDict(Model[Arrays]):
    """A network, stored as its layers' weights."""

    def save(self, fitted: Arrays) -> None:
        self.run.write_arrays("weights", fitted)

    def load(self) -> Arrays:
        return self.run.read_arrays("weights")


class Recogniser(Model[Fitted]):
    def score(self, features: np.ndarray, **tables: np.ndarray) -> np.ndarray:
        """(photos, classes), from the photo tables of the method's inputs. Higher is likelier."""
        return self.fitted.score(features, **tables)  # type: ignore[attr-defined]


class HasCentres(Model[Any]):
    @abstractmethod
    def atlas(self) -> "Atlas": ...

    @abstractmethod
    def centres(self) -> dict[str, np.ndarray]:
        """(classes, width) for each twin."""

    @abstractmethod
    def feature_source(self) -> RunFolder:
        """The run that holds its photos' features."""

    @abstractmethod
    def photo_features(self) -> tuple[np.ndarray, list[str]]:
        """In the centres' space, with the photos' paths."""


class NamesPhotos(Model[Any]):
    @abstractmethod
    def classify(self, crop: "BirdCrop") -> "Classification": ...


class DetectsNovelty(NamesPhotos):
    @abstractmethod
    def is_unfamiliar(self, classification: "Classification") -> bool: ...

    @abstractmethod
    def typical_vectors(self) -> np.ndarray:
        """(classes, width): a photo's vector that lies at each class's centre."""


class LinksTerms(Model[Any]):
    @cached_property
    def terms(self) -> "TermWeights":
        return read_terms(self.run)

    @abstractmethod
    def connectivity(self) -> np.ndarray:
        """(parts, terms): how strongly each term is tied to each part."""

    @abstractmethod
    def rank_terms(self, crop: "BirdCrop", name: str) -> tuple[str, list[dict[str, float]]]:
        """Each part's best terms from that class's article or, if it lacks it, its own best guess's; and whose."""

    @abstractmethod
    def feature_source(self) -> RunFolder:
        """The detector run that holds the part features it was trained on. A UserError says why there is none."""

    @abstractmethod
    def responses(self, features: np.ndarray, part: int, term: int) -> np.ndarray:
        """(photos,) what a part adds to the score of a class whose article has the term."""


class ReadsDescriptions(Model[Any]):
    @abstractmethod
    def phrases(self) -> dict[str, list["Phrase"]]:
        """Of each class's article."""

    @abstractmethod
    def photo_vector(self, crop: "BirdCrop") -> np.ndarray: ...

    @abstractmethod
    def describe(self, text: str) -> "Described":
        """For a typed text, which is refused if it is too long or says nothing visual."""

    @abstractmethod
    def place(self, text: str) -> "Described":
        """For any text. One that says nothing gets zeros."""

    @abstractmethod
    def place_class(self, name: str) -> "Described":
        """By its article alone, as if it had no photos."""

    @abstractmethod
    def embed(self, vectors: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Photos in the spaces of a description's centre and of its claims."""

    @abstractmethod
    def part_shares(self, centres: np.ndarray, claims: np.ndarray, vector: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """(classes, parts): what each part adds to the products of `centres` and `claims` with one embedded photo."""

    @abstractmethod
    def rank(self, described: "Described", count: int, *, unseen_only: bool = False) -> dict[str, Any]:
        """The split's photos that fit best, and the species whose photos fit best on average."""

    @abstractmethod
    def contest(self, described: "Described", vector: np.ndarray, marks: np.ndarray) -> dict[str, Any]:
        """The description's place among the articles, for one photo."""


class PointsAtPhrases(ReadsDescriptions):
    """It has learnt from captions where a phrase lies on a bird, and how it looks."""

    @abstractmethod
    def look(self, crop: "Image.Image", patches: "torch.Tensor", found: "Detections", marks: np.ndarray) -> "BirdLooks":
        """`patches` and `found` are those of this one crop, and `marks` what a marks run reads in it."""

    @abstractmethod
    def check_phrase(self, text: str) -> None:
        """Refuse one that is too long, or has no word that it could point with."""

    @abstractmethod
    def point_at(self, text: str, looks: "BirdLooks") -> "PhraseMap":
        """Relative to the crop."""

    @abstractmethod
    def phrases_at(self, x: float, y: float, looks: "BirdLooks", count: int) -> list[tuple[str, float]]:
        """The captions' phrases that fit a point of the crop, best first, with their chances. None, off the bird."""

    @abstractmethod
    def phrases_over(self, looks: "BirdLooks", count: int) -> list[list[tuple[str, float]]]:
        """`phrases_at` the middle of each patch, row by row."""

    @abstractmethod
    def links(self, phrases: Collection[str] | None = None) -> "PhraseLinks":
        """Of those phrases that the captions' words can make, or else of the captions' commonest."""

    @abstractmethod
    def responses(self, text: str) -> np.ndarray:
        """(photos,) how well each of the split's photos fits a phrase: above 0 where it shows."""

    @abstractmethod
    def own_marks(self, probabilities: np.ndarray) -> np.ndarray:
        """(photos, marks) with colours as captions would name them, from those that a marks run stored."""

    @abstractmethod
    def common_marks(self) -> np.ndarray:
        """(marks,) flags for those that say little, since most birds have them."""

    @abstractmethod
    def place_without(self, texts: Sequence[str], species: Collection[str]) -> list["Described"]:
        """As if it had not learnt from these species."""


class GivesFeatures(Model[Any]):
    def whole_features(self) -> np.ndarray:
        return read_features(self.run, "whole")


class FindsParts(GivesFeatures):
    def part_features(self) -> np.ndarray:
        return read_features(self.run, "parts")

    @abstractmethod
    def detector(self, device: "torch.device") -> "PartDetector": ...

    @abstractmethod
    def reducer(self) -> "PartReducer": ...

    @abstractmethod
    def found(self) -> "StoredParts":
        """In every photo of the split."""

    @abstractmethod
    def detections(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The annotated test photos' rows, and their keypoints and parts relative to the bird's box."""


class FindsBirds(Model[Any]):
    @abstractmethod
    def finder(self, backbone: "Backbone") -> "BirdFinder": ...


class ReadsMarks(Model[Any]):
    def probabilities(self) -> np.ndarray:
        """(photos, marks) for the split."""
        return read_features(self.run, "marks")

    @abstractmethod
    def reader(self, device: "torch.device") -> "MarkReader": ...
