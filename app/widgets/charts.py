"""Draw the engine's figures."""

import plotly.graph_objects as go
import streamlit as st


def show_chart(figure: go.Figure, key: str, description: str, *, tools: bool = False) -> None:
    """`tools` are Plotly's buttons to zoom and to save a picture. A figure with no height fills its container."""
    config = {
        "displayModeBar": "hover" if tools else False,
        "displaylogo": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "sendChartToCloud"],
    }
    st.plotly_chart(
        figure, key=key, height="content" if figure.layout.height else "stretch", config=config, alt=description
    )


def show_curves(curves: dict[str, go.Figure], per_row: int = 2) -> None:
    names = list(curves)
    for start in range(0, len(names), per_row):
        for column, name in zip(st.columns(per_row), names[start : start + per_row], strict=False):
            with column:
                show_chart(curves[name], f"curve-{name}", name)
