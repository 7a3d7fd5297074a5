"""The models for photos: loaded once for all viewers, in the background."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import streamlit as st

from widgets.common.runs import BY_CONTENT
from zslengine.pipelines.grounding.runs import GroundingRuns

if TYPE_CHECKING:
    from zslengine.pipelines.grounding.grounder import Grounder

_loader = ThreadPoolExecutor(max_workers=1)


def _has_not_failed(loading: "Future[Grounder]") -> bool:
    """A failed load is tried again, since the user may have supplied the backbone meanwhile."""
    return not loading.done() or loading.exception() is None


@st.cache_resource(max_entries=2, show_spinner=False, validate=_has_not_failed, hash_funcs=BY_CONTENT)
def start_loading(runs: GroundingRuns) -> "Future[Grounder]":
    def load() -> "Grounder":
        from zslengine.pipelines.grounding.grounder import Grounder

        return Grounder(runs)

    return _loader.submit(load)
