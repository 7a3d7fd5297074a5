"""The term-by-part heatmap."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from zslengine.charts.style import ACCENT, plain
from zslengine.data.parts import PARTS

ROW_HEIGHT = 20


def term_heatmap(terms: Sequence[str], strengths: np.ndarray) -> go.Figure:
    """`strengths` is (parts, terms)."""
    cells = go.Heatmap(
        z=strengths.T,
        x=PARTS,
        y=[plain(term) for term in terms],
        zmin=0,
        zmax=float(strengths.max()) or 1,
        colorscale=[[0, "#F5F8F8"], [0.35, "#7CC0C0"], [1, ACCENT]],
        xgap=2,
        ygap=2,
        colorbar={"title": "strength", "lenmode": "pixels", "len": 160, "y": 1, "yanchor": "top", "thickness": 12},
        hovertemplate="%{y} and %{x}: %{z:.3g}<extra></extra>",
    )
    height = 50 + ROW_HEIGHT * len(terms)
    return go.Figure(cells).update_layout(
        height=max(height, 220),
        margin={"l": 0, "r": 0, "t": 30, "b": max(220 - height, 0)},
        xaxis={"side": "top", "fixedrange": True},
        yaxis={"autorange": "reversed", "type": "category", "dtick": 1, "fixedrange": True, "showgrid": False},
    )
