"""A viewer's latest photos and what the models made of them, held in memory until the tab closes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import streamlit as st
from PIL import Image, ImageOps
from streamlit.runtime.uploaded_file_manager import UploadedFile

from widgets.models import start_loading
from widgets.text import literal
from zslengine.charts.parts import marked_bird
from zslengine.core.errors import UserError, some
from zslengine.core.settings.base import DEFAULT_BACKBONE
from zslengine.data.photos import MAX_MEGAPIXELS, Box, Photo, decode_photo
from zslengine.pipelines.sighting import ANATOMY, Sighting
from zslengine.runs.run import Run

KEPT = 12
THUMBNAIL_SIDE = 256


@dataclass
class Look:
    """A photo, and which of its birds the viewer asks about."""

    name: str
    photo: Photo
    within: Box | None = None
    chosen: int = 0
    sighting: Sighting | None = None
    _answered: tuple[object, ...] = field(default=(), repr=False)

    def sight(self, runs: dict[str, Run]) -> Sighting | None:
        """The models run again only when the question changes."""
        models = [run.manifest.content_hash for run in runs.values()]
        if self._answered and self._answered[0] != models:
            self.chosen = 0  # another locator may find fewer birds
        if self._answered != (question := (models, self.within, self.chosen)):
            loading = start_loading(runs)
            with st.spinner("Looking for the bird" if loading.done() else "Loading the models"):
                self.sighting = loading.result().sight(self.photo, self.within, self.chosen)
            self._answered = question
        return self.sighting

    def thumbnail(self) -> Image.Image:
        view = self.photo.around(self.sighting.box) if self.sighting else self.photo.frame
        return ImageOps.contain(self.photo.cut(view), (THUMBNAIL_SIDE, THUMBNAIL_SIDE))


class UploadFeature(NamedTuple):
    whole: np.ndarray
    backbone: str
    thumbnail: Image.Image


def uploads() -> dict[str, Look]:
    """By file id, oldest first."""
    return st.session_state.setdefault("uploads", {})


def upload_field(label: str) -> None:
    # No list of extensions: the content decides what a file is.
    take_uploads(
        st.file_uploader(
            label,
            accept_multiple_files=True,
            key="files",
            on_change=_forget_removed,
            help=f"Up to {KEPT} at once. JPEG, PNG, HEIC, WebP, AVIF or TIFF, of up to {MAX_MEGAPIXELS} megapixels.",
        )
    )


def take_uploads(files: Sequence[UploadedFile]) -> None:
    st.session_state["listed_files"] = {file.file_id for file in files}
    if earlier := files[:-KEPT]:
        st.warning(literal(f"Only the last {KEPT} files are shown, so not {some(file.name for file in earlier)}."))
    kept, refused = uploads(), st.session_state.setdefault("refused_files", {})
    for file in files[-KEPT:]:
        if file.file_id not in kept and file.file_id not in refused:
            try:
                kept[file.file_id] = Look(_free_name(file.name), decode_photo(file.getvalue()))
                st.session_state["shown_upload"] = file.file_id
            except UserError as error:
                refused[file.file_id] = f"{file.name}: {error}"
        if file.file_id in refused:
            st.error(literal(refused[file.file_id]), icon=":material/broken_image:")
    for file_id in list(kept)[:-KEPT]:
        del kept[file_id]


def kept_uploads() -> dict[str, Image.Image]:
    return {
        look.name: marked_bird(look.photo, ANATOMY, seen.box, seen.keypoints, seen.parts)
        for look in uploads().values()
        if (seen := look.sighting)
    }


def upload_features() -> dict[str, UploadFeature]:
    return {
        look.name: UploadFeature(seen.wholes[DEFAULT_BACKBONE], DEFAULT_BACKBONE, look.thumbnail())
        for look in uploads().values()
        if (seen := look.sighting) and DEFAULT_BACKBONE in seen.wholes
    }


def _free_name(name: str) -> str:
    taken = {look.name for look in uploads().values()}
    return next(each for each in (name, *(f"{name} ({n + 2})" for n in range(len(taken)))) if each not in taken)


def _forget_removed() -> None:
    """The field also empties when the viewer changes page, but that calls nothing, so those photos stay."""
    for file_id in st.session_state["listed_files"] - {file.file_id for file in st.session_state["files"]}:
        uploads().pop(file_id, None)
