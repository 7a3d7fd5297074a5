"""The figures of one photo's grounding: its parts' top terms, and why one species leads another."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from zslengine.analysis.embeddings.thumbnails import data_url
from zslengine.charts.style import ACCENT, GREY, INK, PART_COLOURS, plain
from zslengine.data.dataset import species_name
from zslengine.data.photos import Photo

TERMS_DRAWN = 3
LABEL_WIDTH = 120
LEAST_SHAPE = 0.8  # height over width
PICTURE_SIDE, PICTURE_QUALITY = 1200, 88


def grounded_photo(photo: Photo, report: dict[str, Any]) -> go.Figure:
    """Head to beak's Figure 7. Labels stand in the margins, so that they cover neither the bird nor each other."""
    view = photo.around(report["bird"]["box"])
    left, top, right, bottom = view
    figure = go.Figure()
    figure.add_layout_image(
        source=data_url(photo.cut(view), PICTURE_SIDE, PICTURE_QUALITY),
        xref="x", yref="y", x=left, y=top, sizex=right - left, sizey=bottom - top, sizing="stretch", layer="below",
    )  # fmt: skip
    _add_box(figure, report["bird"]["box"], color="white", width=1, dash="dot")

    parts = {name: part for name, part in report["parts"].items() if part}
    middle = {name: np.reshape(part["box"], (2, 2)).mean(axis=0) for name, part in parts.items()}
    across = sorted(parts, key=lambda name: middle[name][0])
    # A wide view is too low for four labels, so they spread over a greater height.
    height = max(bottom - top, LEAST_SHAPE * (right - left))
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


def lead_by_part(why: dict[str, Any]) -> go.Figure:
    """Each part's share of the lead, adding up to the whole. Each bar starts where the last one ended."""
    sources, leads = list(why["contributions"]), list(why["contributions"].values())
    lengths = [*leads, why["difference"]]
    bars = go.Bar(
        y=[*sources, "total"],
        x=lengths,
        base=[*np.cumsum([0, *leads[:-1]]).tolist(), 0],
        orientation="h",
        marker_color=[*(PART_COLOURS.get(source, GREY) for source in sources), ACCENT],
        text=[f"{length:+.3f}" for length in lengths],
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y}: %{text}<extra></extra>",
    )
    names = [plain(species_name(why[key])) for key in ("class", "rival")]
    return go.Figure(bars).update_layout(
        height=110 + 28 * len(lengths),
        margin={"l": 0, "r": 50, "t": 10, "b": 0},
        xaxis={"title": "Lead of {}<br>over {}".format(*names), "fixedrange": True, "zeroline": True},
        yaxis={"autorange": "reversed", "fixedrange": True},
    )
