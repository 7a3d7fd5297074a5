"""Ask for a folder on this machine, read the data in it, and find a run's photos and articles."""

import os
from pathlib import Path

import streamlit as st

from widgets.common.access import is_visitor
from zslengine.analysis.photo_files import photo_rows, request_of, trained_from
from zslengine.core.sources import Source, remember_source, remembered_source
from zslengine.data.dataset import OWN, Dataset
from zslengine.data.formats import read_dataset
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

GET_DATA = "Get data"
_FIELDS = {
    "data": (
        "Data folder",
        "/path/to/data",
        "CUB, AwA2, SUN or NABirds, one data set of xlsa17, the head-to-beak features, or your own data:\n"
        "- `images/<class>/*`: the photos, or `features.npz` or `features.parquet` in their place\n"
        "- `attributes.csv` (or `.tsv`, `.xlsx`) with a row a class, its name first; or `articles/<class>.txt`\n"
        "- `unseen.txt`, optional: the unseen classes, which the seed draws otherwise\n"
        "- `unlabelled/*`, optional: photos with no label",
    ),
    "articles": (
        "Articles folder",
        "Optional",
        "One .txt file a class. Left empty, the data's own attributes or term weights are used, or the built-in ones.",
    ),
    "split_lists": (
        "Proposed Split lists",
        "Optional",
        "An xlsa17 folder, or one with trainval.txt, test_seen.txt and test_unseen.txt. "
        "Left empty, a seeded fifth of the seen photos is held out.",
    ),
}


def folder_input(source: Source) -> Path | None:
    """A visitor gets the owner's folder, and no field to see or change it in."""
    if is_visitor():
        return remembered_source(source)
    label, placeholder, explanation = _FIELDS[source]
    key = f"folder-{source}"

    def remember() -> None:
        typed = st.session_state[key].strip().strip("\"'")  # file managers copy paths with quotes
        # Path.expanduser would raise for a user who does not exist.
        remember_source(source, Path(os.path.expanduser(typed)).absolute() if typed else None)  # noqa: PTH111

    folder = remembered_source(source)
    if st.session_state.get(key) != str(folder or ""):  # a download or another tab may have changed it
        st.session_state[key] = str(folder or "")
    st.text_input(label, key=key, placeholder=placeholder, help=explanation, on_change=remember)
    return folder


@st.cache_resource(max_entries=2, ttl="10m", show_spinner="Reading the data folder")
def dataset_in(folder: Path, split: str | None = None) -> Dataset:
    return read_dataset(folder, split=split)


def link_to_downloads(label: str = "Download CUB") -> None:
    if not is_visitor():
        st.page_link("views/train.py", label=label, icon=":material/download:", query_params={"view": GET_DATA})


def data_folder_of(run: RunFolder) -> Path | None:
    """A visitor sees only the folder that the owner has pointed the app at."""
    return (None if is_visitor() else trained_from(run)) or remembered_source("data")


def articles_folder_of(run: RunFolder) -> Path | None:
    """Own classes may be named like others', so the app's articles folder serves them only if it trained the run."""
    remembered = remembered_source("articles")
    if run.manifest.dataset != OWN:
        return remembered
    if (request := request_of(run)) and request.articles:
        return request.articles if not is_visitor() or request.articles == remembered else None
    if (folder := data_folder_of(run)) is None:
        return None
    dataset = dataset_in(folder)
    photo_rows(read_split(run), dataset)  # refuses any other data
    return dataset.articles
