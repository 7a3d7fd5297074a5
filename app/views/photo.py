"""What is this bird, where are its parts, and what does each part show?"""

import json
from pathlib import PurePath

import streamlit as st

from widgets.common.description import describer_of, own_description, show_contest
from widgets.common.models import start_loading
from widgets.photo.components import show_bird_picker, show_field_guide
from widgets.photo.source import choose_photo
from widgets.photo.species import show_paper_ranking, show_species, show_why
from zslengine.charts.annotated_photo import annotated_png
from zslengine.methods.model import ReadsDescriptions
from zslengine.pipelines.grounding.runs import can_ground, grounding_runs, naming_run
from zslengine.store.catalogue import finished_runs

PICK = "Pick or crop"

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("What this bird is, and how it looks", anchor=False)
    candidates = filter(can_ground, finished_runs())
    standing = grounding_runs().values()
    own = {run.name: run for run in candidates if run not in standing}
    chosen = st.selectbox(
        "Run",
        list(own),
        index=None,
        placeholder="Built-in runs",
        help="Your run replaces the built-in one of its kind. An AIBE run names the species.",
        key="using",
        bind="query-params",
        width=190,
    )
runs = grounding_runs(*([own[chosen]] if chosen else []))
start_loading(runs)

side, main = st.columns([2, 5], gap="medium")
with side:
    query = choose_photo(runs)
if query is None:
    main.info(
        "Upload a photo to see the bird's likeliest species, its seven parts and their *field marks*: the colours, "
        "patterns and shapes that birders go by. Your photos stay in memory, and are never saved.",
        icon=":material/add_a_photo:",
    )
    st.stop()

with main:
    grounding = query.ground(runs)
    if grounding is None:
        st.warning("No bird found. If there is one, drag a box around it.", icon=":material/search_off:")
        show_bird_picker(query)
        st.stop()
report, described = grounding.report(), own_description(runs[ReadsDescriptions])

with side:
    if len(grounding.birds) > 1:
        st.caption(f"This is bird {grounding.chosen + 1} of {len(grounding.birds)}. Choose another under *{PICK}*.")
    show_species(report, naming_run(runs))
    if described:
        st.markdown("**By description alone**", help="Your description against every species' article.")
        show_contest(describer_of(runs[ReadsDescriptions]).contest(described, grounding.text_features, grounding.marks))
    with st.container(horizontal=True):
        stem, photo = PurePath(query.name).stem, query.photo
        for label, content, suffix in (
            ("JSON", json.dumps({"file": query.name, **report}, indent=1), "json"),
            ("Picture", lambda: annotated_png(photo, report), "png"),
        ):
            st.download_button(
                label, content, f"{stem}-grounding.{suffix}", icon=":material/download:", on_click="ignore"
            )
    st.caption(f"The models run on {start_loading(runs).result().device_title}.")

marks, why, paper, pick = main.tabs(
    ["Field marks", "Why this species", "The paper's ranking", PICK], key="view", bind="query-params"
)
if marks.open:
    with marks:
        show_field_guide(query, grounding, described.phrases if described else [])
if why.open:
    with why:
        show_why(grounding.classification)
if paper.open:
    with paper:
        show_paper_ranking(query.photo, report)
if pick.open:
    with pick:
        st.caption("Click a bird to pick it, or drag a box around one.")
        show_bird_picker(query)
