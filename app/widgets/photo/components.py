"""What the Photo page's components share, and the bird picker. Their scripts are in assets/photo."""

import re
from typing import Any

import numpy as np
import streamlit as st
from pydantic import FiniteFloat, TypeAdapter

from widgets.common.uploads import PhotoQuery
from zslengine.analysis.embeddings.thumbnails import data_url
from zslengine.charts.grounding import PICTURE_QUALITY, PICTURE_SIDE
from zslengine.core.workspace import bundled
from zslengine.data.photos import Box, Photo

_BOX = TypeAdapter(tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat])


def component(name: str, *imported: str) -> Any:
    """Streamlit takes one module, so those that it imports are set before it."""
    folder = bundled("assets") / "photo"
    script = "\n".join((folder / f"{each}.js").read_text(encoding="utf-8") for each in ("shapes", *imported, name))
    joined = re.sub(r"^import [^;]+;", "", script, flags=re.MULTILINE)
    return st.components.v2.component(name, js=joined, css=(folder / "photo.css").read_text(encoding="utf-8"))


def picture(photo: Photo, view: Box) -> dict[str, Any]:
    return {"picture": data_url(photo.cut(view), PICTURE_SIDE, PICTURE_QUALITY), "view": np.asarray(view).tolist()}


def show_bird_picker(query: PhotoQuery) -> None:
    def pick() -> None:
        if query.grounding and (number := st.session_state["picker"]["picked"]) in range(len(query.grounding.birds)):
            query.chosen = int(number)

    def crop() -> None:
        if box := st.session_state["picker"]["cropped"]:
            query.within, query.chosen = _BOX.validate_python(box), 0

    def uncrop() -> None:
        query.within, query.chosen = None, 0

    birds, chosen = (query.grounding.birds[:, :4].tolist(), query.grounding.chosen) if query.grounding else ([], None)
    data = picture(query.photo, query.photo.frame) | {"birds": birds, "chosen": chosen, "within": query.within}
    component("bird_picker")(key="picker", data=data, on_picked_change=pick, on_cropped_change=crop)
    if query.within is not None:
        st.button("Use the whole photo", icon=":material/crop_free:", on_click=uncrop)
