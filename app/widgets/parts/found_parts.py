"""What the built-in models found in a user's own photos, which have no annotations to compare with."""

import numpy as np
import pandas as pd
import streamlit as st

from widgets.common.folders import data_folder_of, dataset_in, offer_folder
from widgets.common.tables import long_table
from widgets.common.text import literal, percent, reporting_errors
from widgets.parts.gallery import page_of_cells
from zslengine.analysis.photo_files import photo_rows
from zslengine.birds.anatomy import ANATOMIES
from zslengine.charts.parts import marked_bird
from zslengine.core.errors import UserError
from zslengine.data.anatomy import to_pixels
from zslengine.data.dataset import Dataset
from zslengine.data.photos import read_photo
from zslengine.methods.model import FindsParts
from zslengine.methods.registry import model_of
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split


def found_parts(run: RunFolder) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        st.metric("Photos with a bird found", percent(run.metrics["birds_found"]), width="content")
        st.caption("These photos have no annotations, so accuracy is unknown. Those with no bird found come first.")
    if folder := data_folder_of(run):
        with reporting_errors():
            _gallery(run, dataset_in(folder))
    else:
        st.info("The gallery needs this run's photos.")
        offer_folder("data", run)
    if no_bird := run.metrics["no_bird"]:
        long_table(pd.DataFrame({"No bird found in": no_bird}), "no-bird", "The photos in which no bird was found")


def _gallery(run: RunFolder, dataset: Dataset) -> None:
    split, (parts, keypoints, birds, has_bird) = read_split(run), model_of(run, FindsParts).found()
    if keypoints is None or birds is None or has_bird is None:
        raise run.damaged("boxes.safetensors", ValueError("it lacks the birds that were found"))
    files, order = photo_rows(split, dataset), np.argsort(has_bird, kind="stable")
    order = order[files[order] >= 0]
    for at, cell in page_of_cells(len(order), per_row=6, gap="xsmall"):
        row = order[at]
        with cell.container(gap="xxsmall"), reporting_errors():
            if not split.shows(row, dataset, files[row]):
                raise UserError(f"{split.paths[row]} has changed since this run. Restore it, or train again.")
            bird = birds[row]
            marks = (to_pixels(table[None, row].astype(float), bird[None])[0] for table in (keypoints, parts))
            tile = marked_bird(read_photo(dataset.file(files[row])), ANATOMIES[split.dataset], bird, *marks)
            st.image(tile, width="stretch", alt="A photo with its detected parts")
            st.caption(("" if has_bird[row] else ":orange-badge[no bird] ") + literal(split.paths[row]))
