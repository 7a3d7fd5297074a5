"""What a request cannot ask of a user's own data."""

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.settings import Settings
from zslengine.data.dataset import Dataset
from zslengine.data.splits import Split
from zslengine.jobs.request import Request
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.store.run import RunFolder

_LEARNS_FROM = {"locator": "boxes around birds", "marks": "CUB's attributes"}


def check_own_method(request: Request) -> None:
    if source := _LEARNS_FROM.get(request.method):
        raise UserError(f"{request.method} learns from {source}, which your own data lacks. Train it on CUB.")
    if request.method == "detector" and request.settings:
        raise UserError("Your own data has no keypoints, so the built-in detector is used as it is. Leave out --set.")


def check_own_parts(settings: Settings, method: str, dataset: Dataset | None, source: RunFolder | None) -> None:
    if isinstance(settings, PzscSettings) and settings.boxes == "annotated":
        raise UserError("Your own data has no keypoints, so its parts cannot be annotated. Set boxes=detected.")
    needs_photos = source is None or (isinstance(settings, PzscSettings) and settings.needs_patches)
    if needs_photos and (dataset is None or dataset.images is None):
        remedy = "Give photos, or use a method such as transport" if method == "pzsc" else "Set features=whole"
        raise UserError(f"With these settings {method} needs photos of birds, in which to find parts. {remedy}.")


def check_same_data(source: RunFolder, stored: Split, dataset: Dataset) -> None:
    """Any two folders may name their photos alike, so their contents decide."""
    if not (
        (stored.classes, stored.paths) == (dataset.classes, dataset.paths)
        and np.array_equal(stored.labels, dataset.labels)
        and all(stored.shows(row, dataset, row) for row in range(len(stored.paths)))
    ):
        raise UserError(f"{dataset.folder} is not the data that {source.name} had. Leave out --features.")
    if dataset.unseen is not None and not np.array_equal(dataset.unseen | ~stored.has_photos, stored.unseen):
        raise UserError(f"{source.name} had other unseen classes than unseen.txt lists. Leave out --features.")
