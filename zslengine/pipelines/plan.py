"""Check a request and read its inputs. This imports no torch, so bad input is refused at once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.settings.aibe import AibeSettings
from zslengine.core.settings.base import DEFAULT_BACKBONE, Settings
from zslengine.core.settings.choices import candidates
from zslengine.data.articles import read_articles
from zslengine.data.cub import read_cub
from zslengine.data.dataset import Dataset
from zslengine.data.splits import Role, Split, make_split
from zslengine.data.term_weights import TermWeights
from zslengine.runs.catalogue import built_in, find_run
from zslengine.runs.request import Request
from zslengine.runs.run import Run
from zslengine.runs.tables import read_split, read_terms

FEWEST_UNSEEN_PHOTOS = 5
_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif"}
_UNUSED_INPUTS = {
    "aibe": ("not_birds",),
    "pzsc": ("not_birds",),
    "detector": ("not_birds", "articles", "detector"),
    "locator": ("articles",),
}


@dataclass(frozen=True)
class Plan:
    request: Request
    candidates: list[Settings]
    split: Split
    backbone: str
    dataset: Dataset | None
    detector: Run | None  # supplies the features and the split, where it is set
    text: TermWeights | None  # describes the classes, unless attributes do
    not_birds: list[Path]
    notes: list[str]

    def data(self) -> Dataset:
        return _required(self.dataset, self.request.method)


def make_plan(request: Request) -> Plan:
    method = request.method
    options = candidates(method, request.settings)
    for unused in _UNUSED_INPUTS[method]:
        if getattr(request, unused):
            raise UserError(f"{method} has no use for --{unused.replace('_', '-')}. Leave it out.")
    if not 0 <= request.seed < 2**32:
        raise UserError(f"The seed cannot be {request.seed}. Give a whole number from 0 to {2**32 - 1}.")
    dataset = read_cub(request.data) if request.data else None
    if method in ("detector", "locator"):
        _required(dataset, method)

    if dataset and not request.detector and method != "locator":
        detector = None
        split = make_split(request.split or "ps", dataset, request.seed, request.split_lists)
    else:
        detector = find_run(request.detector) if request.detector else built_in("detector")
        split = _split_of(detector, request)
    if dataset and (method == "locator" or (method != "aibe" and not detector)):
        dataset.annotated_keypoints()
    if method == "aibe" and (count := len(split.rows(Role.TEST_UNSEEN))) < FEWEST_UNSEEN_PHOTOS:
        raise UserError(f"The data has {count} unseen photos, and AIBE needs {FEWEST_UNSEEN_PHOTOS}. Add photos.")

    notes = [*(dataset.notes if dataset else []), *split.notes]
    text = None
    if method == "pzsc" or (isinstance(options[0], AibeSettings) and _wants_text(options[0], request, dataset, split)):
        text = _text(request.articles, split)
        if not request.articles:
            notes.append("No articles were given, so the classes are described by the built-in term weights.")
    if method == "aibe":
        options = [option.model_copy(update={"semantics": "text" if text else "attributes"}) for option in options]
    backbone = detector.manifest.backbone if detector else request.backbone or DEFAULT_BACKBONE
    not_birds = _photos_in(request.not_birds) if method == "locator" else []
    return Plan(request, options, split, backbone, dataset, detector, text, not_birds, notes)


def class_attributes(dataset: Dataset | None, split: Split) -> np.ndarray | None:
    if dataset is None or dataset.attributes is None or not set(split.classes) <= set(dataset.classes):
        return None
    return dataset.attributes[[dataset.classes.index(name) for name in split.classes]]


def _required(dataset: Dataset | None, method: str) -> Dataset:
    if dataset is None:
        raise UserError(f"Training a {method} needs photos. Give a CUB folder with --data.")
    return dataset


def _split_of(detector: Run, request: Request) -> Split:
    if detector.manifest.method != "detector":
        raise UserError(f"{detector.name} is not a detector run. `zsl runs` shows each run's method.")
    stored = read_split(detector)
    remedy = "Leave that out, or train from a CUB folder."
    if request.backbone and request.backbone != detector.manifest.backbone:
        raise UserError(
            f"{detector.name} has the backbone {detector.manifest.backbone}, not {request.backbone}. {remedy}"
        )
    if request.split_lists:
        raise UserError(f"{detector.name} has its own split, so image lists do not apply. {remedy}")
    if request.split in (None, stored.name):
        return stored
    split = make_split(str(request.split), stored, request.seed)
    # AIBE takes only the backbone's output from a detector run, and that has seen no labels.
    if request.method != "aibe":
        raise UserError(f"{detector.name} learned from the seen classes of {stored.name}, not {split.name}. {remedy}")
    return split


def _wants_text(settings: AibeSettings, request: Request, dataset: Dataset | None, split: Split) -> bool:
    has_attributes = class_attributes(dataset, split) is not None
    if settings.semantics == "attributes" and not has_attributes:
        raise UserError(
            "Attributes come from a CUB folder that has them for every class. Give one, or use semantics=text."
        )
    if settings.semantics == "auto":
        return request.articles is not None or not has_attributes
    return settings.semantics == "text"


def _text(articles: Path | None, split: Split) -> TermWeights:
    if articles is None:
        return read_terms(built_in("pzsc")).for_classes(split.classes)
    from zslengine.text.tfidf import term_weights  # scikit-learn takes a second to import

    return term_weights(split.classes, read_articles(articles, split.classes))


def _photos_in(folder: Path | None) -> list[Path]:
    found = sorted(folder.rglob("[!.]*")) if folder else []
    photos = [file for file in found if file.suffix.lower() in _PHOTO_SUFFIXES]
    if len(photos) < 5:
        raise UserError("A locator needs a folder of five or more photos with no bird. Give it with --not-birds.")
    return photos
