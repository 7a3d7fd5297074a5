"""Start, watch and stop jobs."""

import pandas as pd
import streamlit as st

from widgets.job_panel import job_panel
from widgets.launch_form import launch_form
from widgets.text import reporting_errors
from zslengine.runs.jobs import active_jobs, newest_first
from zslengine.runs.summary import summarise

POLL_SECONDS = 1.5

st.title("Train a model")
form, jobs = st.columns([1, 2], gap="large")
with form, reporting_errors():
    if started := launch_form():
        st.session_state["run"] = started.name
polling = bool(active_jobs())


@st.fragment(run_every=POLL_SECONDS if polling else None)
def watch() -> None:
    if polling and not active_jobs():
        st.rerun()  # only a full run of the page can stop the timer
    runs = {run.name: run for run in newest_first()}
    chosen = st.selectbox("Run", list(runs), key="run", bind="query-params", width=300)
    if chosen:
        with reporting_errors():
            job_panel(runs[chosen])

    st.subheader("All runs", anchor=False)
    rows = [
        [
            *(summary[key] for key in ("name", "method", "split", "state")),
            *map(summary["metrics"].get, ("zsl", "h", "pck")),
        ]
        for summary in map(summarise, runs.values())
    ]
    figures = ["Unseen accuracy", "H", "PCK"]
    st.dataframe(
        pd.DataFrame(rows, columns=["Run", "Method", "Split", "State", *figures]),
        column_config={figure: st.column_config.NumberColumn(format="%.1f") for figure in figures},
        hide_index=True,
        placeholder="",
        alt="Every run with its state and figures",
    )


with jobs:
    watch()
