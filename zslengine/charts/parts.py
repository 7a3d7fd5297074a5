"""Part boxes and keypoints drawn on a thumbnail, and one figure for each part."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw, ImageOps

from zslengine.charts.style import GREY, INK, PART_COLOURS
from zslengine.data.anatomy import VISIBLE_FROM, Anatomy, is_present, to_relative
from zslengine.data.photos import Box, Photo

TILE = 420


def marked_bird(
    photo: Photo,
    anatomy: Anatomy,
    bird: Box,
    keypoints: np.ndarray,
    parts: np.ndarray,
    *,
    only: str | None = None,
    corrections: Mapping[int, np.ndarray] | None = None,
) -> Image.Image:
    """A square tile around the bird, with all its parts or `only` one. All positions are in the photo's pixels.

    A line leads from each keypoint in `corrections` to where it should be.
    """
    corrections = corrections or {}
    view = np.array([photo.around(bird)])
    image = ImageOps.contain(photo.cut(view[0]), (TILE, TILE))
    pen = ImageDraw.Draw(image)
    points, boxes = to_relative(keypoints[None], view)[0], to_relative(parts[None], view)[0]
    for name, box in zip(anatomy.parts, boxes, strict=True):
        if is_present(box) and only in (None, name):
            corners = np.sort(box[:4].reshape(2, 2), axis=0) * image.size
            pen.rectangle(corners.ravel().tolist(), outline=PART_COLOURS[name], width=4)
    for at, target in corrections.items():
        ends = np.stack([points[at, :2], to_relative(target[None, None], view)[0, 0, :2]]) * image.size
        for colour, width in ((INK, 6), ("white", 3)):  # outlined, to show on any plumage
            pen.line(ends.ravel().tolist(), fill=colour, width=width)
    for name, own in anatomy.part_keypoints.items():
        for at in own:
            if only in (None, name) and (points[at, 2] >= VISIBLE_FROM or at in corrections):
                pen.circle((points[at, :2] * image.size).tolist(), 6, fill=PART_COLOURS[name], outline="white")
    return ImageOps.pad(image, (TILE, TILE), color=GREY)


def bars_by_part(values: Mapping[str, float | None], *, height: int, style: str = ".1f") -> go.Figure:
    """Doubles as the key to the parts' colours. `style` is a d3 number format."""
    bars = go.Bar(
        x=list(values),
        y=list(values.values()),
        marker_color=[PART_COLOURS.get(part, GREY) for part in values],
        marker_line={"color": GREY, "width": 0.5},  # the belly's yellow is faint on white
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
