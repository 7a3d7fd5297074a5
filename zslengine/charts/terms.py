"""The term-by-part heatmap, and the overlap between parts."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from zslengine.charts.style import RUN_COLOURS, SHADES, plain

ROW_HEIGHT = 18
LONGEST_LABEL = 22


def term_heatmap(
    parts: Sequence[str],
    terms: Sequence[str],
    strengths: np.ndarray,
    *,
    shades: np.ndarray | None = None,
    chosen: tuple[str | None, str | None] = (None, None),
) -> go.Figure:
    """`strengths` is (parts, terms), as is `shades`, which colours the cells in their place.

    `chosen` is the term and part to outline. A click reports the point numbered term * parts + part.
    """
    labels = [plain(term) for term in terms]
    shortened = {plain(term): plain(f"{term[: LONGEST_LABEL - 1]}…") for term in terms if len(term) > LONGEST_LABEL}
    title, shades = ("strength", strengths) if shades is None else ("share", shades)
    cells = go.Heatmap(
        z=shades.T,
        x=list(parts),
        y=labels,
        zmin=0,
        zmax=float(shades.max()) or 1,
        colorscale=SHADES,
        xgap=2,
        ygap=2,
        # Below the cells, so that two heatmaps fit side by side.
        colorbar={"title": {"text": title, "side": "right"}, "orientation": "h", "y": 0, "yanchor": "top"}
        | {"len": 1, "thickness": 8, "ypad": 4, "nticks": 4, "outlinewidth": 0},
        hoverinfo="skip",
    )
    # A heatmap's cells cannot be selected, so an invisible point in each takes the clicks.
    targets = go.Scatter(
        x=list(parts) * len(terms),
        y=[label for label in labels for _ in parts],
        customdata=strengths.T.ravel().tolist(),
        mode="markers",
        marker={"color": "rgba(0,0,0,0)", "size": 4},
        showlegend=False,
        hovertemplate="%{y} and %{x}: strength %{customdata:.3g}<extra></extra>",
    )
    height = 65 + ROW_HEIGHT * len(terms)
    axis = {"type": "category", "dtick": 1, "fixedrange": True, "showgrid": False}
    figure = go.Figure([cells, targets]).update_layout(
        height=max(height, 220),
        margin={"l": 0, "r": 0, "t": 25, "b": 40 + max(220 - height, 0)},
        xaxis=axis | {"side": "top", "range": [-0.5, len(parts) - 0.5], "tickangle": 0, "tickfont": {"size": 11}},
        yaxis=axis | {"range": [len(terms) - 0.5, -0.5], "labelalias": shortened},
        hovermode="closest",
        hoverdistance=200,
    )
    if chosen[0] in terms and chosen[1] in parts:
        y, x = terms.index(chosen[0]), parts.index(chosen[1])
        outline = {"color": RUN_COLOURS[1], "width": 2}
        figure.add_shape(type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line=outline)
    return figure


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
