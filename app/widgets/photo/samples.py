"""Choose a sample bird. Nothing is fetched without a press, and nothing for a visitor."""

import os
from collections.abc import Sequence

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.text import literal, reporting_errors
from widgets.common.uploads import PhotoQuery
from zslengine.data.downloads.origins import MIRROR_VARIABLE
from zslengine.data.downloads.samples import Sample, fetch_samples, samples
from zslengine.data.photos import read_photo


def choose_sample() -> PhotoQuery | None:
    listed = samples()
    lacking = [sample for sample in listed.values() if sample.credit() is None]
    offered = [name for name, sample in listed.items() if not (is_visitor() and sample in lacking)]
    if not offered:
        st.info("The owner of this app has not fetched the sample birds. Upload a photo instead.")
        return None
    if (asked := st.query_params.get("sample")) and asked not in offered:
        st.info("The sample that the link names is not here. Choose another.")
    name = st.selectbox(
        "Sample bird",
        offered,
        index=None,
        placeholder="Choose a bird",
        key="sample",
        bind="query-params",
    )
    sample = listed[name] if name else None
    if lacking and not is_visitor() and (sample is None or sample in lacking):
        _offer_fetch(sorted(lacking, key=lambda other: other != sample))
    if sample is None or (credit := sample.credit()) is None:
        return None
    credited = literal(f"{sample.title}. Photo by {credit.author}, {credit.licence}")
    st.caption(f"{credited}, from [Wikimedia Commons]({sample.page}).")
    kept = st.session_state.setdefault("samples", {})
    if name not in kept:
        kept[name] = PhotoQuery(sample.photo.name, read_photo(sample.photo))
    return kept[name]


def _offer_fetch(lacking: Sequence[Sample]) -> None:
    def press() -> None:
        st.session_state["sample"] = st.session_state.get("sample") or lacking[0].name

    offer = st.empty()
    with offer.container(gap="xsmall"):
        is_pressed = st.button("Fetch the samples", type="primary", icon=":material/download:", on_click=press)
        st.caption("They come from Wikimedia Commons with their credits, and are kept in your workspace.")
    if is_pressed:
        with reporting_errors(), st.spinner("Fetching from Wikimedia Commons"):
            require_owner()
            fetch_samples(lacking, os.environ.get(MIRROR_VARIABLE))
            offer.empty()
