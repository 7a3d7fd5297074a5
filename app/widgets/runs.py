"""Choose a run, and say how it was made."""

import streamlit as st

from widgets.text import literal, percent
from zslengine.core.errors import UserError
from zslengine.runs.catalogue import BUILT_IN, finished_runs
from zslengine.runs.run import Run
from zslengine.runs.summary import protocol

ACCURACY_HELP = "Photos of unseen species named rightly, choosing among the unseen species; the mean over species."
H_HELP = (
    "The harmonic mean of accuracy on seen and on unseen species, when the model must choose among all of them. "
    "Not calibrated."
)
PCK_HELP = "Visible keypoints found within a tenth of the bird's longer side of the annotation, on unseen species."


def choose_run(method: str) -> Run:
    runs = {run.name: run for run in finished_runs(method)}
    names = sorted(runs, key=lambda name: name != BUILT_IN[method])
    if not names:
        raise UserError(f"There is no finished {method} run. Start one on the Train page.")
    return runs[st.selectbox("Run", names, key="run", bind="query-params", width=220)]


def show_protocol(run: Run) -> None:
    st.caption(literal(" ".join([protocol(run), *run.manifest.notes])))


def show_accuracy(figures: dict[str, float | None], twin: dict[str, float | None] | None = None) -> None:
    for key, label, explanation in (("zsl", "Unseen accuracy", ACCURACY_HELP), ("h", "H", H_HELP)):
        value, other = figures[key], twin[key] if twin else None
        gain = None if value is None or other is None else f"{value - other:+.1f}"
        st.metric(label, percent(value), gain, help=explanation, width="content")
