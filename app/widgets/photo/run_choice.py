"""Choose a run to stand in for a built-in one."""

import streamlit as st

from widgets.common.runs import note_unfit_runs
from zslengine.pipelines.grounding.runs import GroundingRuns, can_ground, grounding_runs
from zslengine.store.catalogue import finished_runs


def choose_runs(width: int) -> GroundingRuns:
    standing = grounding_runs().values()
    own = {run.name: run for run in filter(can_ground, finished_runs()) if run not in standing}
    note_unfit_runs("using", own)
    chosen = st.selectbox(
        "Run",
        list(own),
        index=None,
        placeholder="Built-in runs",
        help="Your run replaces the built-in one of its kind. An AIBE run names the species.",
        key="using",
        bind="query-params",
        width=width,
    )
    return grounding_runs(*([own[chosen]] if chosen else []))
