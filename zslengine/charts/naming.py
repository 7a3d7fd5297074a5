"""Why this species and not that one: each part's share of the lead, adding up to the whole."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from zslengine.charts.style import ACCENT, GREY, PART_COLOURS, plain
from zslengine.data.dataset import species_name


def lead_by_part(why: dict[str, Any]) -> go.Figure:
    """Each bar starts where the last one ended."""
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
