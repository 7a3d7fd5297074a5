"""The term-by-part heatmap, and the overlap between parts."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from zslengine.charts.style import SHADES, plain

ROW_HEIGHT = 20


def term_heatmap(parts: Sequence[str], terms: Sequence[str], strengths: np.ndarray) -> go.Figure:
    """`strengths` is (parts, terms)."""
    cells = go.Heatmap(
        z=strengths.T,
        x=list(parts),
        y=[plain(term) for term in terms],
        zmin=0,
        zmax=float(strengths.max()) or 1,
        colorscale=SHADES,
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


def overlap_heatmap(parts: Sequence[str], overlap: np.ndarray) -> go.Figure:
    """`overlap` is (parts, parts), in percent. A part's overlap with itself says nothing, and is left out."""
    between = np.where(np.eye(len(parts), dtype=bool), np.nan, overlap)
    cells = go.Heatmap(
        z=between,
        x=list(parts),
        y=list(parts),
        text=[["" if np.isnan(share) else f"{share:.0f}" for share in row] for row in between],
        texttemplate="%{text}",
        zmin=0,
        zmax=100,
        colorscale=SHADES,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverongaps=False,
        hovertemplate="%{z:.0f}% of the %{y}'s terms are also the %{x}'s<extra></extra>",
    )
    return go.Figure(cells).update_layout(
        height=240,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"fixedrange": True},
        yaxis={"autorange": "reversed", "fixedrange": True, "showgrid": False},
    )
