"""Check a request and read its inputs. This imports no torch, so bad input is refused at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.core.settings import DEFAULT_BACKBONE, DescribedSettings, Settings
from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
from zslengine.data.checks.check import screened
from zslengine.data.dataset import OWN, Dataset, data_title
from zslengine.data.formats import read_dataset
from zslengine.data.splits import Role, Split, make_split
from zslengine.jobs.request import Request
from zslengine.methods.inputs.descriptions import Descriptions, describe_classes, describe_with_phrases
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.registry import candidates, paper_preset, recognises, settings_of
from zslengine.methods.transport.spec import AlignmentSettings, PhrasesSettings
from zslengine.pipelines.training.own_checks import check_own_method, check_own_parts, check_same_data
from zslengine.store.catalogue import built_in, find_run
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

FEWEST_UNSEEN_PHOTOS = 5
FEWEST_NOT_BIRDS = 5


@dataclass(frozen=True)
class Plan:
    request: Request
    candidates: list[Settings]
    split: Split
    backbone: str | None  # None where the data brings its own features
    dataset: Dataset | None
    source: RunFolder | None  # a detector or teacher run that supplies the features and the split
    descriptions: Descriptions | None
    not_birds: list[Path]
    notes: list[str]

    def data(self) -> Dataset:
        return _with_photos(self.dataset, self.request.method)


def make_plan(request: Request, progress: Progress = SILENT) -> Plan:
    method = request.method
    _check_inputs(request)
    dataset = None
    if request.data:
        dataset = screened(read_dataset(request.data, request.split_lists, request.split), progress)
    if dataset and dataset.name == OWN:
        check_own_method(request)
    if not recognises(method):
        _with_photos(dataset, method)
    source = _source(request, dataset)
    name = source.manifest.dataset if source else cast(Dataset, dataset).name
    preset = paper_preset(method, name) if request.preset == "paper" else {}
    options = candidates(method, preset | request.settings)
    if isinstance(options[0], AlignmentSettings) and options[0].features == "auto":
        features = "both" if _has_parts(request, dataset, source) else "whole"
        options = [option.model_copy(update={"features": features}) for option in options]
    wants_parts = options[0].uses_parts or method in ("detector", "locator")

    backbone = _backbone(request, dataset, source)
    if source:
        split = _split_of(source, request, wants_parts)
        if dataset and name == OWN:
            check_same_data(source, split, dataset)
    else:
        split = make_split(request.split, cast(Dataset, dataset), request.seed, request.split_lists)
    if wants_parts:
        _check_parts(options[0], method, dataset, source, split)
    if method == "marks":
        _check_marks_data(_with_photos(dataset, method), split)
    if options[0].transductive:
        _check_pool(options[0], method, split)

    notes = [*(dataset.notes if dataset else []), *split.notes]
    descriptions = None
    if isinstance(options[0], PhrasesSettings):
        descriptions = describe_with_phrases(request.articles, dataset, split, options[0].control, request.seed)
    elif recognises(method):
        wanted = options[0].semantics if isinstance(options[0], DescribedSettings) else "text"
        descriptions = describe_classes(wanted, request.articles, dataset, split)
        if isinstance(options[0], DescribedSettings):
            options = [option.model_copy(update={"semantics": descriptions.kind}) for option in options]
    notes += descriptions.notes if descriptions else []
    not_birds = _photos_in(request.not_birds) if method == "locator" else []
    return Plan(request, options, split, backbone, dataset, source, descriptions, not_birds, notes)


def _check_inputs(request: Request) -> None:
    candidates(request.method, request.settings)
    for unused in ("not_birds", "articles", "features"):
        if getattr(request, unused) and unused not in settings_of(request.method).inputs:
            raise UserError(f"{request.method} has no use for --{unused.replace('_', '-')}. Leave it out.")
    if not 0 <= request.seed < 2**32:
        raise UserError(f"The seed cannot be {request.seed}. Give a whole number from 0 to {2**32 - 1}.")


def _with_photos(dataset: Dataset | None, what: str) -> Dataset:
    if dataset is None or dataset.images is None:
        raise UserError(f"Training {what} needs photos. Give a folder that has them with --data.")
    return dataset


def _source(request: Request, dataset: Dataset | None) -> RunFolder | None:
    if not request.features and dataset and request.method != "locator":
        return None
    source = find_run(request.features) if request.features else built_in("detector")
    if source.manifest.method not in ("detector", "teacher"):
        raise UserError(f"{source.name} is not a detector or teacher run. `zsl runs` shows each run's method.")
    if dataset and dataset.name != source.manifest.dataset:
        had, given = map(data_title, (source.manifest.dataset, dataset.name))
        raise UserError(f"{source.name} has features of {had}, not {given}. Give one only.")
    return source


def _backbone(request: Request, dataset: Dataset | None, source: RunFolder | None) -> str | None:
    if source is None and dataset and dataset.images is None:
        if request.backbone:
            raise UserError(f"{dataset.folder} holds ready-made features, so no backbone runs. Leave that out.")
        return None
    asked = request.backbone or (settings_of(request.method).paper_backbone if request.preset == "paper" else None)
    if source is None:
        return asked or DEFAULT_BACKBONE
    own = source.manifest.backbone
    if asked not in (None, own):
        raise UserError(f"{source.name} has the backbone {own}, not {asked}. Name its own, or train from photos.")
    return own


def _split_of(source: RunFolder, request: Request, wants_parts: bool) -> Split:
    stored = read_split(source)
    remedy = "Leave that out, or train from photos."
    if request.split_lists:
        raise UserError(f"{source.name} has its own split, so image lists do not apply. {remedy}")
    if request.split in (None, stored.name):
        return stored
    split = make_split(request.split, stored, request.seed)
    # A detector run's whole-bird features are the frozen backbone's, which has seen no labels.
    if wants_parts or source.manifest.fine_tuned:
        raise UserError(f"{source.name} learned from the seen classes of {stored.name}, not {split.name}. {remedy}")
    return split


def _has_parts(request: Request, dataset: Dataset | None, source: RunFolder | None) -> bool:
    if source:
        return source.manifest.method == "detector" and request.split in (None, source.manifest.split)
    return bool(dataset and dataset.images and dataset.keypoints is not None)


def _check_parts(
    settings: Settings, method: str, dataset: Dataset | None, source: RunFolder | None, split: Split
) -> None:
    if source and source.manifest.method != "detector":
        raise UserError(f"{source.name} is not a detector run, so it has no parts. Give a detector run.")
    if split.dataset == OWN:
        check_own_parts(settings, method, dataset, source)
    elif not source and dataset and dataset.features is not None:
        if dataset.features.ndim != 3:
            raise UserError(f"{dataset.folder} has no features of parts. Give photos, or head to beak's features.")
        if isinstance(settings, PzscSettings) and settings.boxes == "annotated":
            _with_photos(dataset, "on annotated parts")
    elif isinstance(settings, PzscSettings) and settings.needs_patches:
        photos = _with_photos(dataset, "on annotated or encoded parts")
        photos.annotated_keypoints()
        if source and photos.paths != split.paths:
            raise UserError(f"{photos.folder} does not have the photos that {source.name} had. Leave out --features.")
    elif not source or method == "locator":
        _with_photos(dataset, method).annotated_keypoints()


def _check_pool(settings: Settings, method: str, split: Split) -> None:
    photos, needed = len(split.pool_rows()), max(FEWEST_UNSEEN_PHOTOS, split.unseen.sum())
    if photos < needed:
        kind = "unseen and unlabelled" if len(split.rows(Role.UNLABELLED)) else "unseen"
        raise UserError(f"The data has {photos} {kind} photos, and {method} needs {needed}. Add photos.")
    if isinstance(settings, AlignmentSettings) and settings.imbalance > 1 and not len(split.rows(Role.TEST_UNSEEN)):
        raise UserError("imbalance thins the labelled photos of unseen classes, and there are none. Leave it out.")


def _check_marks_data(photos: Dataset, split: Split) -> None:
    if photos.name != "CUB" or photos.attributes is None:
        raise UserError(f"Field marks are learned from CUB's attribute table, which {photos.folder} lacks. Restore it.")
    if photos.paths != split.paths:
        raise UserError(f"{photos.folder} does not have the photos that the detector had. Leave out --features.")


def _photos_in(folder: Path | None) -> list[Path]:
    found = sorted(folder.rglob("[!.]*")) if folder else []
    photos = [file for file in found if file.suffix.lower() in PHOTO_SUFFIXES]
    if len(photos) < FEWEST_NOT_BIRDS:
        raise UserError("A locator needs a folder of five or more photos with no bird. Give it with --not-birds.")
    return photos
