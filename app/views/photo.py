"""What is this bird, where are its parts, and which words does each part support?"""

import pandas as pd
import streamlit as st

from widgets.charts import show_chart
from widgets.models import start_loading
from widgets.text import chance, literal, seen_badge
from widgets.uploads import keep_upload
from zslengine.charts.grounding import grounded_photo
from zslengine.data.dataset import species_name
from zslengine.data.photos import MAX_MEGAPIXELS, decode_photo
from zslengine.runs.catalogue import BUILT_IN, can_ground, finished_runs, grounding_runs

title, inputs = st.columns([1, 2], vertical_alignment="center")
title.title("Link a photo's parts to words", anchor=False)
with inputs.container(horizontal=True):
    # No list of extensions: the content decides what a file is.
    upload = st.file_uploader(f"A bird photo: JPEG, PNG, HEIC, WebP, AVIF or TIFF, up to {MAX_MEGAPIXELS} megapixels")
    candidates = [run for method in BUILT_IN for run in finished_runs(method) if run.name != BUILT_IN[method]]
    own = {run.name: run for run in candidates if can_ground(run)}
    chosen = st.selectbox(
        "Run",
        list(own),
        index=None,
        placeholder="Built-in runs",
        help="Your run replaces the built-in one of its kind. AIBE names the species, and the text model ranks terms.",
        key="using",
        bind="query-params",
        width=180,
    )
runs = grounding_runs(*([own[chosen]] if chosen else []))
loading = start_loading(runs)

if upload is None:
    st.info(
        "Upload a photo to see the bird's seven parts, the words from its species' Wikipedia article that each part "
        "supports, and the five likeliest species. The photo is not saved.",
        icon=":material/add_a_photo:",
    )
    st.stop()

# Kept, so that the zoom does not decode and ground the photo again.
if st.session_state.get("grounded_as") != (upload.file_id, chosen):
    photo = decode_photo(upload.getvalue())
    with st.spinner("Looking for the bird" if loading.done() else "Loading the models, with a download the first time"):
        grounding = loading.result().ground(photo)
    st.session_state.update(grounded=(photo, grounding), grounded_as=(upload.file_id, chosen))
photo, grounding = st.session_state["grounded"]
if grounding["bird"] is None:
    st.warning(
        "No bird found. If there is one, crop the photo closer to it and upload that.", icon=":material/search_off:"
    )
    st.image(photo.image, width=480, alt="The uploaded photo")
    st.stop()
keep_upload(upload.name, photo, grounding)

picture, answers = st.columns([3, 2], gap="medium")
with picture:
    frame = st.container(key="photo-frame", height="stretch")
    zoom = st.toggle("Zoom to the bird", value=True)
    with frame:
        show_chart(grounded_photo(photo, grounding, zoom=zoom), "figure", "The photo with its part boxes and terms")
with answers:
    st.subheader("Likeliest species", anchor=False)
    for species in grounding["species"]:
        st.progress(
            species["score"], f"**{literal(species['name'])}** {seen_badge(species['seen'])} {chance(species['score'])}"
        )
    st.caption(
        "An *unseen* species is known from its description, with no labelled photo. The chances are shared among the "
        "run's own species, so any other bird is given the name of a look-alike."
    )
    st.subheader("Terms by part", anchor=False)
    rows = [
        (name, part["score"], ", ".join(term["term"] for term in part["terms"]))
        if part
        else (name, None, "(part not found)")
        for name, part in grounding["parts"].items()
    ]
    st.dataframe(
        pd.DataFrame(rows, columns=["Part", "Confidence", "Terms, best first"]),
        column_config={"Confidence": st.column_config.NumberColumn(format="%.2f")},
        hide_index=True,
        placeholder="",
        alt="Each part's confidence and terms",
    )
    st.caption(
        f"The paper's ranking of the words in the {literal(species_name(grounding['article']))} article, by what each "
        "adds to that species' score through this part. It favours words that tell species apart, visual or not."
    )
