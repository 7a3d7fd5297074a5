"""Backbone features on disk, one file a view, so that any job resumes where another stopped."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from safetensors import SafetensorError, safe_open

from zslengine.core.errors import UserError
from zslengine.core.files import digest_files, digest_values, write_arrays
from zslengine.core.progress import SILENT, Progress
from zslengine.core.workspace import workspace
from zslengine.data.photos import Box, Photo, read_photo
from zslengine.vision.backbone import Backbone
from zslengine.vision.networks import INPUT_SIDE

# Raise this whenever decoding, cutting or the backbone's output changes.
CACHE_FORMAT = 1
BATCH = 8


class View(NamedTuple):
    """A photo file, cut to a box in pixels or left whole."""

    file: Path
    box: Box | None = None

    def photo(self) -> Photo:
        try:
            return read_photo(self.file)
        except UserError as error:
            raise UserError(f"{self.file}: {error}") from error

    def image(self) -> Image.Image:
        photo = self.photo()
        return photo.image if self.box is None else photo.cut(self.box)


class CachedFeatures:
    """The features of some views. Building it computes those that the cache lacks."""

    def __init__(self, backbone: Backbone, views: Sequence[View], progress: Progress = SILENT) -> None:
        folder = workspace() / "cache" / digest_values(CACHE_FORMAT, INPUT_SIDE, backbone.digest)[:16]
        self._entries = [folder / f"{view_key(view)}.safetensors" for view in views]
        wanted = [row for row, entry in enumerate(self._entries) if not is_whole(entry)]
        for start in range(0, len(wanted), BATCH):
            progress.advance("Backbone features", len(views) - len(wanted) + start, len(views))
            rows = wanted[start : start + BATCH]
            features = backbone([views[row].image() for row in rows])
            for row, whole, patches in zip(rows, *features, strict=True):
                write_arrays(self._entries[row], {"whole": whole.numpy(), "patches": patches.numpy()})
        progress.advance("Backbone features", len(views), len(views))

    def __len__(self) -> int:
        return len(self._entries)

    def whole(self) -> torch.Tensor:
        return self._read("whole", range(len(self)))

    def patches(self, rows: Sequence[int]) -> torch.Tensor:
        """Read on demand: CUB's patches take 2.3 GB."""
        return self._read("patches", rows)

    def _read(self, name: str, rows: Sequence[int]) -> torch.Tensor:
        tensors = []
        for row in rows:
            with safe_open(self._entries[row], framework="pt") as entry:
                tensors.append(entry.get_tensor(name).to(torch.float32))
        return torch.stack(tensors)


def view_key(view: View) -> str:
    box = None if view.box is None else [round(float(edge), 1) for edge in view.box]
    return digest_values(digest_files([view.file]), box)[:32]


def is_whole(entry: Path) -> bool:
    try:
        with safe_open(entry, framework="pt"):
            return True
    except (OSError, SafetensorError):
        return False
