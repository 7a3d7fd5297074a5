"""Part boxes and keypoints drawn on a thumbnail, and one figure for each part."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw, ImageOps

from zslengine.charts.style import GREY, PART_COLOURS
from zslengine.data.parts import VISIBLE_FROM, Anatomy, is_present, to_relative
from zslengine.data.photos import Box, Photo

TILE = 420


def marked_bird(photo: Photo, anatomy: Anatomy, bird: Box, keypoints: np.ndarray, parts: np.ndarray) -> Image.Image:
    """A square tile around the bird. All positions are in the photo's pixels."""
    view = np.array([photo.around(bird)])
    image = ImageOps.contain(photo.cut(view[0]), (TILE, TILE))
    pen = ImageDraw.Draw(image)
    points, boxes = to_relative(keypoints[None], view)[0], to_relative(parts[None], view)[0]
    for name, box in zip(anatomy.parts, boxes, strict=True):
        if is_present(box):
            corners = np.sort(box[:4].reshape(2, 2), axis=0) * image.size
            pen.rectangle(corners.ravel().tolist(), outline=PART_COLOURS[name], width=4)
    for name, own in anatomy.part_keypoints.items():
        for point in points[own]:
            if point[2] >= VISIBLE_FROM:
                pen.circle((point[:2] * image.size).tolist(), 5, fill=PART_COLOURS[name], outline="white")
    return ImageOps.pad(image, (TILE, TILE), color="#EEF1F4")


def bars_by_part(values: Mapping[str, float | None], *, height: int, style: str = ".1f") -> go.Figure:
    """Doubles as the key to the parts' colours. `style` is a d3 number format."""
    bars = go.Bar(
        x=list(values),
        y=list(values.values()),
        marker_color=[PART_COLOURS.get(part, GREY) for part in values],
        texttemplate=f"%{{y:{style}}}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return go.Figure(bars).update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": 16, "b": 0},
        xaxis={"fixedrange": True},
        yaxis={"visible": False, "fixedrange": True, "rangemode": "tozero"},
    )
