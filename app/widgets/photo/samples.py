"""Choose a sample bird. Nothing is fetched without a press, and nothing for a visitor."""

import os

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.text import literal, reporting_errors
from widgets.common.uploads import PhotoQuery
from zslengine.data.downloads.origins import MIRROR_VARIABLE
from zslengine.data.downloads.samples import SampleBird, fetch_samples, samples
from zslengine.data.photos import read_photo

SAMPLE = "Sample"
_ORIGIN = "Samples come from Wikimedia Commons with their credits, and are kept in your workspace."


def choose_sample() -> PhotoQuery | None:
    listed = samples()
    if (asked := st.query_params.get("sample")) and asked not in listed:
        st.info("The sample that the link names is not in the list. Choose another.")
    title = st.selectbox(
        "Sample bird", list(listed), index=None, placeholder="Choose a bird", key="sample", bind="query-params"
    )
    if st.session_state.pop("fetch_pressed", False):
        with reporting_errors(), st.spinner("Fetching from Wikimedia Commons"):
            require_owner()
            fetch_samples(sorted(_lacking(), key=lambda other: other.title != title), os.environ.get(MIRROR_VARIABLE))
            st.rerun()  # the tour has spoken of a sketch
    if title and (credit := listed[title].credit()):
        sample = listed[title]
        kept = st.session_state.setdefault("samples", {})
        if title not in kept:
            by = literal(f"Photo by {credit.author}, {credit.licence}")
            credited = f"{by}, from [Wikimedia Commons]({sample.page})."
            kept[title] = PhotoQuery(sample.photo.name, read_photo(sample.photo), credit=credited)
        return kept[title]
    if _lacking() and is_visitor():
        st.info(f"The owner of this app has not fetched {'this sample' if title else 'every sample'}.")
    elif _lacking():
        st.button("Fetch the samples", type="primary", icon=":material/download:", on_click=_open_sample)
        st.caption(_ORIGIN)
    return None


def offer_sample() -> None:
    """For a viewer who has no photo yet."""
    lacking = _lacking()
    if not is_visitor() or len(lacking) < len(samples()):
        st.button("Try a sample bird", type="primary", icon=":material/raven:", on_click=_open_sample)
        if lacking and not is_visitor():
            st.caption(_ORIGIN)


def _lacking() -> list[SampleBird]:
    return [sample for sample in samples().values() if sample.credit() is None]


def _open_sample() -> None:
    """The chosen one, or else the first that is at hand."""
    lacking = [sample.title for sample in _lacking()]
    title = min(samples(), key=lacking.__contains__)
    if st.session_state["source"] == SAMPLE:
        title = st.session_state.get("sample") or title
    st.session_state.update(source=SAMPLE, sample=title, fetch_pressed=title in lacking)
