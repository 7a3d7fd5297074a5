"""Download a run's report and embeddings. A file is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.folders import data_folder_of, dataset_in
from widgets.common.predictions import Width, predictions_button
from widgets.common.text import literal
from zslengine.analysis.embeddings.export import projector_archive, to_parquet
from zslengine.analysis.embeddings.space import missing_features
from zslengine.charts.report import html_report
from zslengine.store.run import RunFolder


def export_menu(run: RunFolder, versus: RunFolder | None, *, has_photos: bool) -> None:
    with st.popover("Export", icon=":material/download:"), st.container(width=330, gap="xsmall"):
        report_button(run, versus, has_photos=has_photos)
        predictions_button(run, width="stretch")
        st.space("xsmall")
        if reason := missing_features(run):
            st.caption(literal(reason))
        for label, write, file, mime in (
            ("Embeddings as Parquet", to_parquet, f"{run.name}.parquet", "application/vnd.apache.parquet"),
            ("Embeddings for the Projector", projector_archive, f"{run.name}-projector.zip", "application/zip"),
        ):
            _button(label, partial(write, run), file, mime, disabled=bool(reason))
        st.caption("For the map as a figure, use SVG or PNG below it.")


def report_button(
    run: RunFolder, versus: RunFolder | None = None, *, has_photos: bool = False, width: Width = "stretch"
) -> None:
    """For any finished run."""
    dataset = None
    if has_photos and not is_visitor():
        explanation = "The photos keep their own licences, which may not let you pass them on."
        if st.checkbox("Put the photos in the report", help=explanation) and (folder := data_folder_of(run)):
            dataset = dataset_in(folder)
    report = partial(html_report, run, versus=versus, photos_from=dataset)
    _button("Offline report", report, f"{run.name}.html", "text/html", width=width)


def _button(
    label: str,
    make: Callable[[], str | bytes],
    file: str,
    mime: str,
    *,
    disabled: bool = False,
    width: Width = "stretch",
) -> None:
    st.download_button(label, make, file, mime, key=file, on_click="ignore", disabled=disabled, width=width)
