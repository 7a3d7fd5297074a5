"""Head to beak's Figure 7: a photo with its part boxes and each part's top terms."""

import base64
import io
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from zslengine.charts.style import INK, PART_COLOURS, plain
from zslengine.data.photos import Photo

TERMS_DRAWN = 3
LABEL_WIDTH = 120


def grounded_photo(photo: Photo, report: dict[str, Any]) -> go.Figure:
    """Labels stand in the margins, so that they cover neither the bird nor each other."""
    view = photo.around(report["bird"]["box"])
    left, top, right, bottom = view
    figure = go.Figure()
    figure.add_layout_image(
        source=data_uri(photo.cut(view)),
        xref="x", yref="y", x=left, y=top, sizex=right - left, sizey=bottom - top, sizing="stretch", layer="below",
    )  # fmt: skip
    _add_box(figure, report["bird"]["box"], color="white", width=1, dash="dot")

    parts = {name: part for name, part in report["parts"].items() if part}
    middle = {name: np.reshape(part["box"], (2, 2)).mean(axis=0) for name, part in parts.items()}
    across = sorted(parts, key=lambda name: middle[name][0])
    # A wide view is too low for four labels, so they spread over a square's height.
    height = max(bottom - top, right - left)
    for on_left, names in ((True, across[: len(across) // 2]), (False, across[len(across) // 2 :])):
        for slot, name in enumerate(sorted(names, key=lambda name: middle[name][1])):
            box, colour = parts[name]["box"], PART_COLOURS[name]
            _add_box(figure, box, color=colour, width=3)
            terms = [plain(term["term"]) for term in parts[name]["terms"][:TERMS_DRAWN]]
            figure.add_annotation(
                text="<br>".join([f"<b>{name}</b>", *terms]),
                x=box[0] if on_left else box[2], y=middle[name][1],
                ax=left if on_left else right, ay=(top + bottom) / 2 + height * ((slot + 0.5) / len(names) - 0.5),
                axref="x", ayref="y", xanchor="right" if on_left else "left",
                arrowcolor=colour, arrowwidth=1.5, arrowhead=0,
                bgcolor="white", bordercolor=colour, borderwidth=2, borderpad=4, font={"color": INK, "size": 13},
            )  # fmt: skip
    axis = {"visible": False, "fixedrange": True, "constrain": "domain"}
    return figure.update_layout(
        margin={"l": LABEL_WIDTH, "r": LABEL_WIDTH, "t": 0, "b": 0},
        xaxis={"range": [left, right], **axis},
        yaxis={"range": [(top + bottom + height) / 2, (top + bottom - height) / 2], "scaleanchor": "x", **axis},
    )


def _add_box(figure: go.Figure, box: list[float], **line: object) -> None:
    figure.add_shape(type="rect", x0=box[0], y0=box[1], x1=box[2], y1=box[3], line=line)


def data_uri(image: Image.Image) -> str:
    """Plotly would send a PNG, ten times the size."""
    image.thumbnail((1200, 1200))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
