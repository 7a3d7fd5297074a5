"""The photos that fit a description best: themselves, or else their sketches, or else their names."""

from contextlib import suppress
from typing import Any

import streamlit as st
from PIL import ImageOps

from widgets.common.folders import data_folder_of, dataset_in, link_to_downloads
from widgets.common.sketches import STAND_IN, show_sketch, stored_bird
from widgets.common.text import literal
from zslengine.analysis.photo_files import photo_rows
from zslengine.core.errors import UserError
from zslengine.data.photos import read_photo
from zslengine.data.splits import Split
from zslengine.store.run import RunFolder

PHOTOS_SHOWN = 15
TILE_SIDE = 300
SKETCH_WIDTH = 155


def photo_grid(run: RunFolder, split: Split, ranked: list[dict[str, Any]]) -> None:
    folder, row_of = data_folder_of(run), {}
    dataset = dataset_in(folder) if folder else None
    with suppress(UserError):  # the folder has other data
        rows = photo_rows(split, dataset) if dataset else ()
        row_of = {path: row for path, row in zip(split.paths, rows, strict=False) if row >= 0}
    at_hand = [(rank, photo) for rank, photo in enumerate(ranked, start=1) if photo["path"] in row_of]
    if dataset is None or not at_hand:
        _without_photos(run, ranked[:PHOTOS_SHOWN])
        if split.dataset == "CUB":
            link_to_downloads()
        return
    if len(at_hand) < len(ranked):
        st.caption(
            f"The data folder has {len(at_hand):,} of these {len(ranked):,} photos. The numbers are their ranks."
        )
    with st.container(horizontal=True, key="ranked-photos"):
        for rank, photo in at_hand[:PHOTOS_SHOWN]:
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


def _without_photos(run: RunFolder, best: list[dict[str, Any]]) -> None:
    birds = [bird for photo in best if (bird := stored_bird(run, photo["path"]))]
    if len(birds) < len(best):
        st.info("The photos are not on this machine, so the best of them are listed by name.")
        listed = [{"Photo": photo["path"], "Score": photo["score"]} for photo in best]
        st.dataframe(listed, hide_index=True, alt="The photos that fit the description best")
        return
    st.caption(f"The photos are not on this machine, so sketches stand in for the best of them. {STAND_IN}")
    with st.container(horizontal=True, key="ranked-photos"):
        for rank, bird in enumerate(birds, start=1):
            with st.container(width=SKETCH_WIDTH, gap="xxsmall"):
                show_sketch(bird)
                st.caption(literal(f"{rank}. {bird.species}"))
