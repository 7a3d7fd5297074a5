"""Accuracy class by class, and the confusion matrix."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zslengine.analysis.results.mistakes import CLASS, SEEN, Confusion
from zslengine.charts.style import RUN_COLOURS, SHADES, plain

MOST_LABELS = 75
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "triangle-down")
_KEY_ABOVE = {"orientation": "h", "lenmode": "pixels", "len": 220, "thickness": 10, "x": 0, "xanchor": "left", "y": 1}


def class_accuracy_dots(table: pd.DataFrame) -> go.Figure:
    """`table` is that of `accuracy_by_class`."""
    names = [plain(name) for name in table[CLASS]]
    dots = [
        go.Scatter(
            x=names,
            y=table[run],
            name=plain(run),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8 if len(names) <= MOST_LABELS else 5, "opacity": 0.85},
            hovertemplate="%{y:.1f}%",
        )
        for run, colour, symbol in zip(table.columns.drop([CLASS, SEEN]), cycle(RUN_COLOURS), cycle(_SYMBOLS))
    ]
    return go.Figure(dots).update_layout(
        height=400,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        hovermode="x unified",
        xaxis={"tickangle": -55, "range": [-1, len(names)], **_class_axis(len(names))},
        yaxis={"title": "accuracy, %", "range": [-4, 104]},
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )


def confusion_heatmap(confusion: Confusion) -> go.Figure:
    names = [plain(name) for name in confusion.classes]
    cells = go.Heatmap(
        z=confusion.shares.astype(np.float32),
        x=names,
        y=names,
        zmin=0,
        zmax=100,
        colorscale=SHADES,
        colorbar={"title": "% of row", **_KEY_ABOVE},
        hoverongaps=False,
        hovertemplate="%{z:.0f}% of %{y}<br>named %{x}<extra></extra>",
    )
    axis = _class_axis(len(names))
    return go.Figure(cells).update_layout(
        height=760,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"title": "named as", "tickangle": -90, **axis},
        yaxis={"title": "true class", "autorange": "reversed", "showgrid": False, **axis},
    )


def _class_axis(classes: int) -> dict[str, object]:
    return {"type": "category", "dtick": 1, "tickfont": {"size": 10}, "showticklabels": classes <= MOST_LABELS}
