"""Part boxes and keypoints drawn on a thumbnail, and accuracy by part."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw, ImageOps

from zslengine.charts.style import PART_COLOURS
from zslengine.data.parts import PART_KEYPOINTS, PARTS, VISIBLE_FROM, is_present, to_relative
from zslengine.data.photos import Box, Photo

TILE = 420


def marked_bird(photo: Photo, bird: Box, keypoints: np.ndarray, parts: np.ndarray) -> Image.Image:
    """A square tile around the bird. All positions are in the photo's pixels."""
    view = np.array([photo.around(bird)])
    image = ImageOps.contain(photo.cut(view[0]), (TILE, TILE))
    pen = ImageDraw.Draw(image)
    points, boxes = to_relative(keypoints[None], view)[0], to_relative(parts[None], view)[0]
    for name, box in zip(PARTS, boxes, strict=True):
        if is_present(box):
            pen.rectangle((box[:4] * np.tile(image.size, 2)).tolist(), outline=PART_COLOURS[name], width=4)
    for name in PARTS:
        for point in points[PART_KEYPOINTS[name]]:
            if point[2] >= VISIBLE_FROM:
                pen.circle((point[:2] * image.size).tolist(), 5, fill=PART_COLOURS[name], outline="white")
    return ImageOps.pad(image, (TILE, TILE), color="#EEF1F4")


def accuracy_by_part(pck: Mapping[str, float | None]) -> go.Figure:
    """Doubles as the gallery's colour key."""
    bars = go.Bar(
        x=list(pck),
        y=list(pck.values()),
        marker_color=[PART_COLOURS[part] for part in pck],
        texttemplate="%{y:.1f}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return go.Figure(bars).update_layout(
        height=150, margin={"l": 0, "r": 0, "t": 20, "b": 0}, yaxis={"range": [0, 100], "title": "PCK, %"}
    )
