"""What is kept of a sorted folder: its photos' features. The answers follow from those and the guide as it is now."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import digest_values, read_arrays, read_json, write_arrays, write_json
from zslengine.core.workspace import workspace
from zslengine.store.guides.file import json_as_array
from zslengine.store.names import folded

SORT_FORMAT = 1


class SortRequest(BaseModel):
    folder: Path  # absolute
    guide: str
    use: list[str] | None = None  # kinds of evidence; None for all that the guide has
    alone: bool = False

    @property
    def name(self) -> str:
        """Sorting a folder by the same guide again replaces the earlier sort."""
        stem = re.sub(r"[^A-Za-z0-9]+", "-", f"{self.folder.name[:24]} {self.guide[:24]}").strip("-").lower()
        return f"{stem or 'sort'}-{digest_values(str(self.folder), folded(self.guide))[:6]}"


class PhotoFile(BaseModel):
    path: str  # under the folder
    digest: str = ""
    size: tuple[int, int] = (0, 0)
    birds: list[list[float]] = []  # boxes in pixels and their scores, the clearest first
    error: str | None = None


class SortContents(BaseModel):
    format: int = SORT_FORMAT
    request: SortRequest
    files: list[PhotoFile]
    notes: list[str]
    bird_models: str  # a digest of the runs that read the photos
    image_text_model: str | None  # a digest of the model that gave `images`
    trustworthiness: float | None = None  # of `positions`, if they are a t-SNE


@dataclass(frozen=True)
class StoredSort:
    """The arrays have a row for each file that shows a bird."""

    contents: SortContents
    vectors: np.ndarray
    marks: np.ndarray
    images: np.ndarray
    link_rows: np.ndarray
    link_strengths: np.ndarray
    positions: np.ndarray


def write_sort(sort: StoredSort) -> None:
    request = sort.contents.request
    text = json_as_array(sort.contents.model_dump() | {"request": _plain(request)})
    arrays = {name: array for name, array in vars(sort).items() if name != "contents"}
    write_arrays(_folder() / request.name / "photos.safetensors", arrays | {"json": text}, durable=True)
    write_json(_folder() / request.name / "request.json", _plain(request), durable=True)


def read_sort(name: str) -> StoredSort:
    try:
        arrays = read_arrays(_existing(name) / "photos.safetensors")
        stored = json.loads(arrays.pop("json").tobytes())
        if stored["format"] > SORT_FORMAT:
            raise UserError(f"The sort {name} has the newer format {stored['format']}. Update zslengine.")
        return StoredSort(SortContents.model_validate(stored), **arrays)
    except (OSError, SafetensorError, ValueError, LookupError, TypeError) as error:
        raise UserError(f"The sort {name} is damaged ({first_line(error)}). Sort the folder again.") from error


def stored_sorts() -> dict[str, SortRequest]:
    """By name, the latest first."""
    sorts = {}
    for file in sorted(_folder().glob("*/request.json"), key=lambda file: -file.stat().st_mtime):
        with suppress(OSError, ValueError):
            sorts[file.parent.name] = SortRequest.model_validate(read_json(file))
    return sorts


def sort_version(name: str) -> int:
    """Changes whenever the folder has been sorted again."""
    return (_existing(name) / "request.json").stat().st_mtime_ns


def remove_sort(name: str) -> None:
    """The photos stay, and so do the corrections, which are the guide's."""
    shutil.rmtree(_existing(name))


def _plain(request: SortRequest) -> dict[str, object]:
    """pydantic's own JSON refuses a path that is not valid Unicode."""
    return request.model_dump() | {"folder": str(request.folder)}


def _existing(name: str) -> Path:
    if name not in stored_sorts():
        raise UserError(f"There is no sorted folder named {name[:80]!r}. Sort the folder first.")
    return _folder() / name


def _folder() -> Path:
    return workspace() / "sorts"
