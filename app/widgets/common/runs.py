"""Choose a run, and say how it was made."""

from typing import Any

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.text import literal, percent
from zslengine.core.errors import UserError
from zslengine.jobs.summary import protocol
from zslengine.methods.model import Model
from zslengine.methods.registry import built_in_that, methods_that, notes_of, runs_that, title_of
from zslengine.store.run import RunFolder

ACCURACY_HELP = "Photos of unseen classes named rightly, choosing among the unseen classes; the mean over classes."
H_HELP = (
    "The harmonic mean of accuracy on seen and on unseen classes, when the model must choose among all of them. "
    "Not calibrated."
)
AUSUC_HELP = "The area under the seen-unseen curve, from 0 to 1. Unlike H, it does not depend on calibration."
# For Streamlit's caches: a name may pass to another run, so a run is known by its content.
BY_CONTENT: dict[Any, Any] = {RunFolder: lambda run: run.manifest.content_hash}


def how_to_get_a_run() -> str:
    return "Ask the owner of this app to train one." if is_visitor() else "Start one on the Train page."


def choose_run(capability: type[Model], width: int = 220) -> RunFolder:
    runs = {run.name: run for run in runs_that(capability)}
    names = sorted(runs, key=lambda name: name != built_in_that(capability).name)
    if not names:
        raise UserError(f"There is no finished {title_of(methods_that(capability)[0])} run. {how_to_get_a_run()}")
    return runs[st.selectbox("Run", names, key="run", bind="query-params", width=width)]


def show_protocol(run: RunFolder) -> None:
    st.caption(literal(" ".join([protocol(run), *notes_of(run)])))


def show_accuracy(figures: dict[str, float | None], twin: dict[str, float | None] | None = None) -> None:
    for key, label, explanation in (("zsl", "Unseen accuracy", ACCURACY_HELP), ("h", "H", H_HELP)):
        value, other = figures[key], twin[key] if twin else None
        gain = None if value is None or other is None else f"{value - other:+.1f}"
        st.metric(label, percent(value), gain, help=explanation, width="content")


def show_text_accuracy(figures: dict[str, float | None]) -> None:
    """Head to beak's two figures. Its scores favour the seen classes, so an uncalibrated H says little."""
    st.metric("Unseen accuracy", percent(figures["zsl"]), help=ACCURACY_HELP, width="content")
    if figures["ausuc"] is not None:
        st.metric("AUSUC", f"{figures['ausuc']:.3f}", help=AUSUC_HELP, width="content")
