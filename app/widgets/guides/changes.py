"""What follows a change to a guide: encoding its new texts, and telling what came of it."""

from collections.abc import Sequence
from typing import NoReturn

import pandas as pd
import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.guide_names import has_model_on_disk, is_busy
from widgets.common.guides import select_guide, unread_prompts
from widgets.common.tables import long_table
from widgets.common.text import literal
from zslengine.guides.evidence import TEXTS_PER_WRITE, unread_descriptions
from zslengine.pipelines.guide_jobs import GuideJobRequest, start_preparing
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.guide import FieldGuide


def encode_soon(guide: FieldGuide) -> None:
    """It downloads nothing. A few descriptions need no job, since they are read when they are first used."""
    if is_visitor() or is_busy(guide) or not guide.species:
        return
    names = has_model_on_disk(guide)
    if (names and unread_prompts(guide)) or unread_descriptions(guide, ArrayCache()) > TEXTS_PER_WRITE:
        start_preparing(GuideJobRequest(guide=guide.name, names=names))


def finish(guide: FieldGuide | None, message: str, left_out: Sequence[tuple[str, str]] = ()) -> NoReturn:
    """Draw the page again, on that guide. `left_out` has each entry that was not taken, and why."""
    if guide:
        encode_soon(guide)
        select_guide(guide.name)
    st.session_state["guide_message"] = message
    st.session_state["left_out"] = list(left_out)
    st.rerun()


def show_outcome() -> None:
    """What was left out stays until it is dismissed, since a job's end draws the page again unasked."""
    if message := st.session_state.pop("guide_message", None):
        st.toast(literal(message), icon=":material/check:")
    if left_out := st.session_state.get("left_out"):
        with st.expander(f"Left out: {len(left_out):,}", expanded=True, icon=":material/warning:"):
            show_entries(left_out, "left-out", "Entries that were left out")
            st.button("Dismiss", on_click=st.session_state.pop, args=("left_out", None))


def show_entries(entries: Sequence[tuple[str, str]], name: str, description: str) -> None:
    if len(entries) > 8:
        long_table(pd.DataFrame(entries, columns=["Entry", "Why"]), name, description, height=250)
    else:
        st.markdown("  \n".join(f"**{literal(entry)}**: {literal(why)}" for entry, why in entries))
