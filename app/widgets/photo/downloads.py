"""Download the answer on screen."""

import json
import re
from pathlib import PurePath

import streamlit as st

from widgets.common.uploads import PhotoQuery
from zslengine.charts.annotated_photo import annotated_png
from zslengine.pipelines.grounding.result import Grounding
from zslengine.store.guides.catalogue import CUB


def show_downloads(query: PhotoQuery, grounding: Grounding) -> None:
    report, photo, stem = grounding.report(), query.photo, _stem(query, grounding)
    with st.container(horizontal=True):
        for label, content, suffix in (
            ("JSON", json.dumps({"file": query.name, **report}, indent=1), "json"),
            ("Picture", lambda: annotated_png(photo, report), "png"),
        ):
            st.download_button(label, content, f"{stem}.{suffix}", icon=":material/download:", on_click="ignore")


def _stem(query: PhotoQuery, grounding: Grounding) -> str:
    """It differs for each upload, crop, bird and guide."""
    words = [re.sub(r"\.\w+( \(\d+\))?$", r"\1", PurePath(query.name).name)]
    if query.within is not None:
        words += ["crop", *(f"{edge:.0f}" for edge in query.within)]
    if len(grounding.birds) > 1:
        words.append(f"bird{grounding.chosen + 1}")
    if grounding.guide != CUB:
        words.append(grounding.guide)
    return "-".join([*words, "grounding"])
