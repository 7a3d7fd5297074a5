"""Watch a job of any kind, and cancel it."""

from collections.abc import Callable

import streamlit as st

from widgets.common.text import literal, reporting_errors
from zslengine.jobs.folders import Folder
from zslengine.jobs.queue import cancel
from zslengine.jobs.request import R
from zslengine.jobs.state import Job, readable_job

POLL_SECONDS = 1


def job_progress(folder: Folder, job: Job, label: str = "Cancel", key: str | None = None, prefix: str = "") -> None:
    stage = job.stage or ("Waiting for a device" if job.scheduled and job.state == "queued" else "Starting")
    count = f": {job.done:,} of {job.total:,}" if job.total else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(job.done / job.total, 1.0) if job.total else 0, literal(prefix + stage + count))
        if st.button(label, icon=":material/stop:", key=key):
            cancel(folder)
            st.rerun()


@st.fragment(run_every=POLL_SECONDS)
@reporting_errors()
def watch_job(folder: Folder, kind: type[R], draw: Callable[[Job[R]], None]) -> None:
    """Draw it every moment, and the whole page once it has ended."""
    job = readable_job(folder, kind)
    if job is None or not job.is_active:
        st.rerun()  # only a full run of the page can stop the timer
    draw(job)
