"""If a bird looked like this, which photos would show it?"""

from contextlib import suppress
from typing import Any

import streamlit as st
from PIL import ImageOps

from widgets.common.add_species import add_species, saved_note
from widgets.common.description import describer_of, show_contest, show_verdicts
from widgets.common.folders import data_folder_of, dataset_in, link_to_downloads
from widgets.common.runs import choose_run, show_protocol
from widgets.common.sketches import CLAIMS, STAND_IN, birds_of, show_beside_claims, show_claims, show_sketch
from widgets.common.text import literal, seen_badge
from widgets.common.uploads import upload_field, uploads
from zslengine.analysis.photo_files import photo_rows
from zslengine.charts.wording import class_nouns
from zslengine.core.errors import UserError
from zslengine.data.photos import read_photo
from zslengine.data.splits import Split
from zslengine.methods.model import ReadsDescriptions
from zslengine.pipelines.grounding.runs import can_ground, grounding_runs
from zslengine.store.run import RunFolder

EXAMPLE = "A small bird with a yellow breast and black wings."
# A longer text would make a link that servers refuse.
LONGEST_IN_URL = 1500
PHOTOS_SHOWN = 15
TILE_SIDE = 300
SKETCH_WIDTH = 155


def description_field() -> str:
    if "typed" not in st.session_state:  # a field loses its text when the viewer changes page
        st.session_state["typed"] = st.query_params.get("text", st.session_state.get("description") or EXAMPLE)
    text = st.text_area("Description", key="typed", height=110, help="Click outside it, or press Ctrl+Enter, to apply.")
    st.session_state["description"] = "" if text == EXAMPLE else text  # the example is not the viewer's own
    if text != EXAMPLE and len(text) <= LONGEST_IN_URL:
        st.query_params["text"] = text
    else:
        st.query_params.pop("text", None)
    return text


def photo_grid(run: RunFolder, split: Split, ranked: list[dict[str, Any]]) -> None:
    folder, row_of = data_folder_of(run), {}
    dataset = dataset_in(folder) if folder else None
    with suppress(UserError):  # the folder has other data
        rows = photo_rows(split, dataset) if dataset else ()
        row_of = {path: row for path, row in zip(split.paths, rows, strict=False) if row >= 0}
    birds = None if row_of else birds_of(run)
    shown = [(rank, photo) for rank, photo in enumerate(ranked, 1) if photo["path"] in (row_of or birds or ())]
    if not row_of:
        stand_in = f"sketches stand in for the best of them. {STAND_IN}" if shown else "the best are listed by name."
        st.caption(f"The photos are not on this machine, so {stand_in}")
    elif len(shown) < len(ranked):
        st.caption(f"The data folder has {len(shown):,} of these {len(ranked):,} photos. The numbers are their ranks.")
    if not shown:
        listed = [{"Photo": photo["path"], "Score": photo["score"]} for photo in ranked[:PHOTOS_SHOWN]]
        st.dataframe(listed, hide_index=True, alt="The photos that fit the description best")
    with st.container(horizontal=True, key="ranked-photos"):
        for rank, photo in shown[:PHOTOS_SHOWN]:
            if birds:
                with st.container(width=SKETCH_WIDTH, gap="xxsmall"):
                    show_sketch(birds[photo["path"]])
                    st.caption(literal(f"{rank}. {photo['name']}"))
                continue
            assert dataset
            row = row_of[photo["path"]]
            if not split.shows(split.paths.index(photo["path"]), dataset, row):
                st.caption(literal(f"{rank}. {photo['path']} has changed since training."), width=140)
                continue
            whole = read_photo(dataset.file(row))
            bird = whole.image if dataset.boxes is None else whole.cut(dataset.boxes[row])
            credit = f", by {dataset.photographers[row]}" if dataset.photographers else ""
            with st.container(width=140, gap="xxsmall"):
                st.image(ImageOps.pad(bird.convert("RGBA"), (TILE_SIDE, TILE_SIDE)), alt=literal(photo["name"]))
                st.caption(literal(f"{rank}. {photo['name']}{credit}"))
    if not row_of and split.dataset == "CUB":
        link_to_downloads()


with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(gap="xsmall"):
        st.title("Describe a bird", anchor=False)
        st.write("Your words become a class at once, with no training. Try changing *yellow* to *red*.")
    unseen_only = st.toggle(
        "Unseen species only", key="unseen", bind="query-params", help="Those of which no model had a labelled photo."
    )
    run = choose_run(ReadsDescriptions, width=190)

side, main = st.columns([2, 5], gap="medium")
with side:
    typed, describer = description_field(), describer_of(run)
    try:
        described = describer.describe(typed)
    except UserError as error:
        main.info(literal(str(error)), icon=":material/edit_note:")
        st.stop()
    read = dict.fromkeys(f"{phrase.text} ({', '.join(phrase.parts)})" for phrase in described.phrases)
    st.caption(f"**Read with a word list:** {literal('; '.join(read))}.")
    with st.container(width=260):
        show_claims(described.phrases, "your description")
    if st.button("Save as a species", icon=":material/bookmark_add:"):
        add_species(description=typed)
    if guide := saved_note():
        st.page_link(
            "views/photo.py", label="Try it on a photo", icon=":material/add_a_photo:", query_params={"guide": guide}
        )

beside_uploads = main.container()
with main:
    ranking = describer.rank(described, len(describer.split.paths), unseen_only=unseen_only)
    best = [f"{literal(species['name'])} {seen_badge(species['seen'])}" for species in ranking["species"][:3]]
    if best:
        st.markdown(f"**{class_nouns(run.manifest.dataset)[1].capitalize()} that fit best:** {' '.join(best)}")
    photo_grid(run, describer.split, ranking["photos"])
    show_protocol(run)

if can_ground(run):
    with side:
        upload_field("Let it compete on your own photos")
        for query in reversed(uploads().values()):
            grounding = query.ground(grounding_runs(run))
            if grounding:
                with beside_uploads.container(horizontal=True):
                    show_beside_claims(query, grounding, {"your description": described.phrases})
            picture, ranks = st.columns([1, 2])
            picture.image(query.thumbnail(), alt=literal(query.name))
            with ranks:
                if grounding:
                    show_contest(describer.contest(described, grounding.text_features, grounding.marks))
                    show_verdicts(grounding.judged(described.phrases))
                else:
                    st.caption("No bird found. Crop it on the Photo page.")
        st.caption("In this contest each species is known by its article alone, as your bird is by your words.")
    if any(query.grounding for query in uploads().values()):
        beside_uploads.caption(CLAIMS)
