"""What is this bird, where are its parts, and what does each part show?"""

import streamlit as st

from widgets.common.address import end_page
from widgets.common.description import describer_of, own_description, show_contest, show_unused
from widgets.common.guide_names import offer_names
from widgets.common.guides import choose_guide
from widgets.common.models import start_loading
from widgets.photo.components import show_bird_picker
from widgets.photo.downloads import show_downloads
from widgets.photo.naming import name_bird, show_credit, show_headline
from widgets.photo.paper_ranking import show_paper_ranking
from widgets.photo.plate import show_plate
from widgets.photo.run_choice import choose_runs
from widgets.photo.samples import SAMPLE
from widgets.photo.sketches import show_claimed_and_seen, show_stored_grounding
from widgets.photo.source import choose_photo
from widgets.photo.species import show_evidence, show_species, show_why
from zslengine.methods.model import ReadsDescriptions
from zslengine.pipelines.grounding.runs import naming_run
from zslengine.store.guides.catalogue import CUB

PICK = "Pick or crop"
FIELD_WIDTH = 160  # two fit side by side on a phone

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("What this bird is, and how it looks", anchor=False)
    with st.container(horizontal=True, width="content"):
        guide, runs = choose_guide(FIELD_WIDTH), choose_runs(FIELD_WIDTH)
start_loading(runs)

side, main = st.columns([2, 5], gap="medium")
with side:
    query = choose_photo(runs)
with main, st.container():
    if guide.name != CUB:
        offer_names(guide)
if query is None:
    if st.session_state["source"] != SAMPLE:
        main.info(
            "Upload a photo to see the bird's likeliest species, its seven parts and their *field marks*: the colours, "
            "patterns and shapes that birders go by. Your photos stay in memory, and are never saved.",
            icon=":material/add_a_photo:",
        )
    with main:
        show_stored_grounding(runs)
    end_page()

with main:
    found = query.ground(runs)
    if found is None:
        with st.container(key="headline"):
            st.warning("No bird found. If there is one, drag a box around it.", icon=":material/search_off:")
            show_credit(query)
        show_bird_picker(query)
        end_page()
    named = name_bird(query, found, guide, runs)
    show_headline(query, found, named, guide, runs)
described = own_description(runs[ReadsDescriptions])

with side:
    if len(found.birds) > 1:
        st.caption(f"This is bird {found.chosen + 1} of {len(found.birds)}. Choose another under *{PICK}*.")
    if named:
        show_species(named, naming_run(runs))
        show_evidence(named, guide, query.bird_digest())
        show_downloads(query, named)
    if described:
        st.markdown("**By description alone**", help="Your description against the articles of CUB's species.")
        show_contest(describer_of(runs[ReadsDescriptions]).contest(described, found.text_features, found.table_marks))
        show_unused(described.unused)
    st.caption(f"The models run on {start_loading(runs).result().device_title}.")

marks, why, paper, pick = main.tabs(
    ["Field marks", "Why this species", "The paper's ranking", PICK], key="view", bind="query-params"
)
if marks.open:
    with marks:
        show_plate(query, found, named, described.phrases if described else [])
        show_claimed_and_seen(query, found, named, described.phrases if described else [])
if why.open:
    with why:
        show_why(named)
if paper.open:
    with paper:
        show_paper_ranking(query.photo, found)
if pick.open:
    with pick:
        st.caption("Click a bird to pick it, or drag a box around one.")
        show_bird_picker(query)
