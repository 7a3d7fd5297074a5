"""Training curves."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from zslengine.charts.style import ACCENT, GREY, plain

_SERIES_COLOURS = {"warm-up": GREY, "without USA": "#D55E00"}


def training_curves(log: Sequence[dict[str, Any]]) -> dict[str, go.Figure]:
    """One figure for each curve in a run's log."""
    figures = {}
    for curve, points in pd.DataFrame(log, columns=["curve", "series", "step", "value"]).groupby("curve", sort=False):
        lines = [
            go.Scatter(
                x=line["step"],
                y=line["value"],
                name=plain(str(name)),
                mode="lines",
                line_color=_SERIES_COLOURS.get(str(name), ACCENT),
            )
            for name, line in points.groupby("series", sort=False)
        ]
        figures[str(curve)] = go.Figure(lines).update_layout(
            title={"text": plain(str(curve)), "font_size": 14},
            height=280,
            margin={"l": 0, "r": 0, "t": 40, "b": 0},
            xaxis_title="step",
            yaxis_type="log" if points["value"].max() > 10 * points["value"].min() else "linear",
            legend={"x": 1, "xanchor": "right", "y": 1, "bgcolor": "rgba(0,0,0,0)"},
        )
    return figures
