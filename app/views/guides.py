"""Make a field guide, and sort a folder of photos by it."""

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.address import end_page
from widgets.common.guide_names import show_guide_job
from widgets.common.guides import TRIAL_NOTE, choose_guide
from widgets.common.sorts import SORT_VIEW
from widgets.common.text import reporting_errors
from widgets.guides.changes import show_outcome
from widgets.guides.evidence import evidence_cards
from widgets.guides.making import guide_menu, new_guide_button
from widgets.guides.sorting import sort_panel
from widgets.guides.species import species_panel

top = st.container(horizontal=True, vertical_alignment="bottom")
top.title("Field guides", anchor=False)
introduction = "A guide is a list of species. Only they compete to name a bird, and adding one trains nothing."
st.caption(f"{introduction} {TRIAL_NOTE.replace('This is', 'What you change is')}" if is_visitor() else introduction)
with st.container():
    show_outcome()
    with reporting_errors():  # a damaged guide leaves the menu, in which it can be removed
        guide = None
        with top:
            guide = choose_guide()
with top:
    new_guide_button()
    guide_menu(st.session_state["guide"], guide)
if guide is None:
    end_page()

with st.container(), reporting_errors():
    show_guide_job(guide)
species, sorting = st.tabs(["Species", SORT_VIEW], key="view", bind="query-params", on_change="rerun")
if species.open:
    with species:
        evidence_cards(guide)
        species_panel(guide)
else:
    with sorting:
        sort_panel(guide)
