"""The Photo page's two components. Their scripts are in assets/photo."""

from typing import Any

import numpy as np
import streamlit as st
from pydantic import FiniteFloat, TypeAdapter

from widgets.common.uploads import PhotoQuery
from zslengine.analysis.embeddings.thumbnails import data_url
from zslengine.birds.phrases.phrase import Phrase
from zslengine.charts.grounding import PICTURE_QUALITY, PICTURE_SIDE
from zslengine.charts.style import PART_COLOURS
from zslengine.core.workspace import bundled
from zslengine.data.dataset import species_name
from zslengine.data.photos import Box, Photo
from zslengine.pipelines.grounding.result import Grounding, shown_marks

_BOX = TypeAdapter(tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat])


def _component(name: str) -> Any:
    shapes, script, css = (
        (bundled("assets") / "photo" / file).read_text(encoding="utf-8")
        for file in ("shapes.js", f"{name}.js", "photo.css")
    )
    return st.components.v2.component(name, js=shapes + script, css=css)


def _picture(photo: Photo, view: Box) -> dict[str, Any]:
    return {"picture": data_url(photo.cut(view), PICTURE_SIDE, PICTURE_QUALITY), "view": np.asarray(view).tolist()}


def _species_phrases(named: Grounding) -> dict[str, list[Phrase]]:
    classes = [named.classification.classes[label] for label in named.classification.likeliest]
    kind = "article" if named.evidence is None else "description"
    return {f"the {species_name(name)} {kind}": named.phrases.get(name, []) for name in classes}


def show_field_guide(query: PhotoQuery, grounding: Grounding, named: Grounding | None, own: list[Phrase]) -> None:
    """`named` is the guide's answer, and `own` the phrases of the viewer's description, if there is one."""
    texts = _species_phrases(named) if named else {"no species": []}
    texts |= {"your description": own} if own else {}
    descriptions = [{"title": title, "phrases": grounding.judged(phrases)} for title, phrases in texts.items()]
    parts = [
        {"name": name, "colour": PART_COLOURS[name], "box": part and part["box"], "marks": part and shown_marks(part)}
        for name, part in grounding.report()["parts"].items()
    ]
    data = _picture(query.photo, query.photo.around(grounding.box)) | {"parts": parts, "descriptions": descriptions}
    _component("field_guide")(key="field-guide", data=data)
    st.caption(
        "Point at a part, a mark or a phrase. Marks are learned from seen species and read from this photo; each "
        "percentage is the chance that CUB's class table would agree. Phrases are linked to parts by a word list, "
        "not by learning."
    )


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
    data = _picture(query.photo, query.photo.frame) | {"birds": birds, "chosen": chosen, "within": query.within}
    _component("bird_picker")(key="picker", data=data, on_picked_change=pick, on_cropped_change=crop)
    if query.within is not None:
        st.button("Use the whole photo", icon=":material/crop_free:", on_click=uncrop)
