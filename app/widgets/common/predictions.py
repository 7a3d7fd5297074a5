"""Download a recogniser's predictions."""

from typing import Literal

import streamlit as st

from widgets.common.access import for_viewer
from zslengine.analysis.results.predictions import has_predictions, predictions_csv
from zslengine.store.run import RunFolder

Width = Literal["content", "stretch"]


def predictions_button(run: RunFolder, width: Width = "content") -> None:
    """Nothing, for a run that names no photos. The file is made only when the button is pressed."""
    if has_predictions(run):
        st.download_button(
            "Predictions as CSV",
            lambda: predictions_csv(run, for_viewer),
            f"{run.name}-predictions.csv",
            "text/csv",
            key=f"predictions-{run.name}",
            on_click="ignore",
            width=width,
        )
