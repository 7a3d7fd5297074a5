"""Choose where a job runs."""

import shutil
from typing import Any

import streamlit as st

from zslengine.jobs.placement import MOST_PROCESSES, parse_slurm_options

_DEVICES = ["auto", "cpu", "cuda", "mps"]


def where_to_run() -> dict[str, Any]:
    """The `device`, `processes` and `slurm` of a request. Slurm is offered only where it is installed."""
    with st.expander("Where to run", key="where", bind="query-params"):
        with st.container(horizontal=True):
            device = st.selectbox(
                "Device", _DEVICES, accept_new_options=True, key="device", bind="query-params",
                help="`auto` takes a free GPU if there are any. Type `cuda:1` for one GPU of several.",
            )  # fmt: skip
            processes = st.number_input(
                "Processes", 1, MOST_PROCESSES, key="processes", bind="query-params", width=130,
                help="For feature extraction and Mean Teacher. On CUDA, each takes a GPU.",
            )  # fmt: skip
        slurm = None
        if shutil.which("sbatch") and st.toggle("Submit to Slurm", key="slurm", bind="query-params"):
            # Not in the URL, so that a link from someone else cannot put options into the owner's job.
            lines = st.text_area(
                "Slurm options", placeholder="partition=gpu\ngres=gpu:1\ntime=2:00:00", key="slurm_options",
                help="sbatch's long options, one a line.",
            )  # fmt: skip
            slurm = parse_slurm_options(filter(str.strip, lines.splitlines()))
    return {"device": device, "processes": processes, "slurm": slurm}
