"""A viewer's latest uploads, held in memory for the Parts page until the tab closes."""

from typing import Any

import numpy as np
import streamlit as st
from PIL import Image

from zslengine.charts.parts import marked_bird
from zslengine.data.parts import Anatomy
from zslengine.data.photos import Photo

KEPT = 6


def keep_upload(name: str, photo: Photo, grounding: dict[str, Any]) -> None:
    parts = [[*part["box"], part["score"]] if part else [0] * 5 for part in grounding["parts"].values()]
    keypoints = grounding["keypoints"]
    tile = marked_bird(
        photo, Anatomy(tuple(keypoints)), grounding["bird"]["box"], np.array(list(keypoints.values())), np.array(parts)
    )
    st.session_state["uploads"] = dict(list((kept_uploads() | {name: tile}).items())[-KEPT:])


def kept_uploads() -> dict[str, Image.Image]:
    return dict(st.session_state.get("uploads", {}))
