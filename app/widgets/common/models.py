"""The models for photos: loaded once for all viewers, in the background."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import streamlit as st

from zslengine.pipelines.grounding.runs import GroundingRuns

if TYPE_CHECKING:
    from zslengine.pipelines.grounding.grounder import Grounder

_loader = ThreadPoolExecutor(max_workers=1)


def start_loading(runs: GroundingRuns) -> "Future[Grounder]":
    return _start_loading(tuple(run.manifest.content_hash for run in runs.values()), runs)


def _has_not_failed(loading: "Future[Grounder]") -> bool:
    """A failed load is tried again, since the user may have supplied the backbone meanwhile."""
    return not loading.done() or loading.exception() is None


@st.cache_resource(max_entries=2, show_spinner=False, validate=_has_not_failed)
def _start_loading(content_hashes: tuple[str, ...], _runs: GroundingRuns) -> "Future[Grounder]":
    def load() -> "Grounder":
        from zslengine.pipelines.grounding.grounder import Grounder

        return Grounder(_runs)

    return _loader.submit(load)
