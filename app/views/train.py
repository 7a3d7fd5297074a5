"""Start, watch, stop and resume jobs, and get data."""

import pandas as pd
import streamlit as st

from widgets.access import is_visitor
from widgets.downloads import download_panel
from widgets.folders import GET_DATA
from widgets.job_panel import job_panel
from widgets.launch_form import launch_form
from widgets.text import reporting_errors
from zslengine.runs.jobs import active_jobs, newest_first
from zslengine.runs.summary import summarise

POLL_SECONDS = 1.5
FIGURES = {"zsl": "Unseen accuracy", "h": "H", "pck": "PCK"}


@reporting_errors()
def watch(polling: bool) -> None:
    if polling and not active_jobs():
        st.rerun()  # only a full run of the page can stop the timer
    runs = {run.name: run for run in newest_first()}
    chosen = st.selectbox("Run", list(runs), key="job", bind="query-params", width=300)
    with st.container(), reporting_errors():
        if chosen:
            job_panel(runs[chosen])

    st.subheader("All runs", anchor=False)
    rows = [
        [*(summary[key] for key in ("name", "method", "split", "state")), *map(summary["metrics"].get, FIGURES)]
        for summary in map(summarise, runs.values())
    ]
    st.dataframe(
        pd.DataFrame(rows, columns=["Run", "Method", "Split", "State", *FIGURES.values()]),
        column_config={figure: st.column_config.NumberColumn(format="%.1f") for figure in FIGURES.values()},
        hide_index=True,
        placeholder="",
        alt="Every run with its state and figures",
    )


st.title("Train a model", anchor=False)
if is_visitor():
    st.info(
        "Training is closed to visitors, because jobs and downloads use the owner's processor, disk and folders. "
        "You can browse every finished run, and upload photos.",
        icon=":material/lock:",
    )
    st.page_link("views/results.py", label="Compare the finished runs", icon=":material/arrow_forward:")
    st.caption("If the app is yours, train with `zsl train`, or start it with `zsl app --full-access`.")
    st.stop()
training, data = st.tabs(["Jobs", GET_DATA], key="view", bind="query-params")
with data.container(width=760), reporting_errors():
    download_panel()
form, jobs = training.columns([1, 2], gap="large")
with form, reporting_errors():
    if started := launch_form():
        st.session_state["job"] = started.name
with jobs:
    is_busy = bool(active_jobs())
    st.fragment(watch, run_every=POLL_SECONDS if is_busy else None)(is_busy)
