"""Watch one job, cancel it, and open its result."""

import pandas as pd
import streamlit as st

from widgets.runs import PCK_HELP, show_accuracy, show_protocol
from widgets.text import literal, percent
from zslengine.charts.curves import training_curves
from zslengine.runs.catalogue import BUILT_IN, detector_of
from zslengine.runs.jobs import ACTIVE, cancel, read_job
from zslengine.runs.run import Run

_PAGES = {
    "aibe": ("embeddings", "photo"),
    "pzsc": ("terms", "photo"),
    "detector": ("parts", "photo"),
    "locator": ("photo",),
}


def job_panel(run: Run) -> None:
    job = None if run.is_done else read_job(run)
    if job is None or job.state == "done":
        _result(run)
    elif job.state in ACTIVE:
        with st.container(horizontal=True, vertical_alignment="center"):
            stage = job.stage or ("Waiting for earlier jobs" if job.state == "queued" else "Starting")
            count = f": {job.done:,} of {job.total:,}" if job.total else ""
            st.progress(job.done / job.total if job.total else 0, literal(stage + count))
            if st.button("Cancel", icon=":material/stop:"):
                cancel(run)
                st.rerun()
    elif job.state == "failed":
        st.error(f"This job failed. {literal(job.error or '')}", icon=":material/error:")
    else:
        st.warning(f"This job was {job.state}. A new one will reuse any features that it computed.")

    curves = training_curves(run.read_log())
    if curves:
        for column, (name, figure) in zip(st.columns(len(curves)), curves.items(), strict=True):
            column.plotly_chart(figure, key=f"curve-{name}", config={"displayModeBar": False}, alt=name)
    if run.is_done:
        _settings(run)


def _result(run: Run) -> None:
    method = run.manifest.method
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        if "pck" in run.metrics:
            st.metric("PCK", percent(run.metrics["pck"]), help=PCK_HELP, width="content")
        else:
            show_accuracy(run.metrics, run.metrics.get("without_usa"))
        targets = dict.fromkeys(_PAGES.get(method, ()), run)
        if method == "pzsc":
            targets["parts"] = detector_of(run)
        for page, target in targets.items():
            query = None if target.name in BUILT_IN.values() else {"run": target.name}
            st.page_link(f"views/{page}.py", label=f"Open in {page.capitalize()}", query_params=query)
    if "without_usa" in run.metrics:
        st.caption("With USA; the arrows give the difference from the twin trained without it.")
    show_protocol(run)


def _settings(run: Run) -> None:
    manifest = run.manifest
    with st.expander("How it was trained"):
        st.json(
            manifest.model_dump(mode="json", include={"settings", "seed", "device", "libraries", "finished"}),
            expanded=2,
        )
        if manifest.validation:
            tried = pd.DataFrame([candidate["settings"] for candidate in manifest.validation])
            tried = tried.loc[:, tried.nunique() > 1]
            tried["Validation accuracy"] = [round(candidate["zsl"], 1) for candidate in manifest.validation]
            st.dataframe(tried, hide_index=True, alt="The settings tried on validation classes")
