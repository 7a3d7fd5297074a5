"""AIBE's Figure 5: the same photos twice, with the semantic centres of each twin."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zslengine.charts.style import INK, class_colour, plain
from zslengine.runs.maps import Map, TwinMap


def twin_maps(layout: Map, focus: int | None) -> go.Figure:
    """`focus` is a species to pick out. The panels share their zoom."""
    figure = make_subplots(cols=len(layout.twins), horizontal_spacing=0.015)
    for column, twin in enumerate(layout.twins.values(), start=1):
        for trace in _panel(layout, twin, focus):
            figure.add_trace(trace.update(showlegend=column == 1, legendgroup=trace.name), row=1, col=column)
        if focus is not None:
            x, y = layout.visual_centres[focus]
            label = plain(layout.species[focus])
            figure.add_annotation(x=x, y=y, text=label, bgcolor="white", font_color=INK, standoff=8, row=1, col=column)
    figure.update_xaxes(matches="x", visible=False).update_yaxes(matches="y", visible=False)
    return figure.update_layout(
        plot_bgcolor="#F6F8F9",
        margin={"l": 0, "r": 0, "t": 0, "b": 0, "pad": 0},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": -0.01},
    )


def _panel(layout: Map, twin: TwinMap, focus: int | None) -> list[go.Scatter]:
    names = np.array([plain(name) for name in layout.species])
    colours = np.array([class_colour(number) for number in range(len(names))])
    shown = np.arange(len(names)) if focus is None else np.array([focus])
    visual, semantic = layout.visual_centres[shown], twin.centres[shown]
    links = np.stack([visual, semantic, np.full_like(visual, np.nan)], axis=1).reshape(-1, 2)
    details = [
        f"<b>{names[at]}</b><br>accuracy {twin.accuracy[at]:.0f}%<br>true distance {twin.distance[at]:.2f}"
        for at in shown
    ]

    def points(name: str, positions: np.ndarray, text: list[str], **marker: object) -> go.Scatter:
        x, y = positions.T
        return go.Scatter(name=name, x=x, y=y, mode="markers", marker=marker, hovertext=text, hoverinfo="text")

    outline = {"color": INK, "width": 1.2}
    return [
        points(
            "Photo",
            layout.photos,
            [
                f"<b>{true}</b><br>named {named}"
                for true, named in zip(names[layout.labels], names[twin.predicted], strict=True)
            ],
            size=4,
            opacity=0.5 if focus is None else 0.8,
            color=np.where(np.isin(layout.labels, shown), colours[layout.labels], "#D5DAE0").tolist(),
        ),
        go.Scatter(
            name="Gap", x=links[:, 0], y=links[:, 1], mode="lines", line={"color": INK, "width": 1.5}, hoverinfo="skip"
        ),
        points("Visual centre: the mean of the photos", visual, details, size=11, color="white", line=outline),
        points(
            "Semantic centre: predicted from the description",
            semantic,
            details,
            size=8,
            symbol="diamond",
            color=colours[shown].tolist(),
            line=outline,
        ),
    ]
