"""Ask for a folder on this machine, read the data in it, and find a run's photos and articles."""

import os
from contextlib import suppress
from pathlib import Path

import streamlit as st

from widgets.common.access import is_visitor
from zslengine.analysis.photo_files import photo_rows, photos_folder, request_of
from zslengine.core.errors import UserError
from zslengine.core.sources import (
    LAST_GIVEN,
    Source,
    is_remembered,
    remember_source,
    remembered_source,
    remembered_sources,
)
from zslengine.data.dataset import OWN, Dataset
from zslengine.data.formats import read_dataset
from zslengine.data.remembered import data_key, remembered_articles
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


def typed_path(text: str) -> Path | None:
    text = text.strip().strip("\"'")  # file managers copy paths with quotes
    # Path.expanduser would raise for a user who does not exist.
    return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111


def folder_input(source: Source, key: str, folder: Path | None, *, needed: bool = False) -> Path | None:
    """Shows `folder`, and remembers another under `key`. A visitor gets no field to see or change it in."""
    if is_visitor():
        return folder
    label, placeholder, explanation = _FIELDS[source]
    field = f"folder-{source}-{key}"
    if st.session_state.get(field) != str(folder or ""):  # a download or another tab may have changed it
        st.session_state[field] = str(folder or "")
    st.text_input(
        label, key=field, placeholder=f"/path/to/{source}" if needed else placeholder, help=explanation,
        on_change=lambda: remember_source(source, typed_path(st.session_state[field]), key),
    )  # fmt: skip
    return folder


def offer_folder(source: Source, run: RunFolder) -> None:
    """The field for a run's photos or articles, behind a button, so that a demo shows no path."""
    if not is_visitor():
        key = data_key(run.manifest.dataset, read_split(run).classes)
        with st.popover("Give their folder", icon=":material/folder_open:", type="tertiary"), st.container(width=340):
            folder_input(source, key, remembered_source(source, key), needed=True)


@st.cache_resource(max_entries=3, ttl="10m", show_spinner="Reading the data folder")
def dataset_in(folder: Path, split: str | None = None) -> Dataset:
    return read_dataset(folder, split=split)


def link_to_downloads(label: str = "Download CUB") -> None:
    if not is_visitor():
        st.page_link("views/train.py", label=label, icon=":material/download:", query_params={"view": GET_DATA})


def data_folder_of(run: RunFolder) -> Path | None:
    """Of the owner's own data, a visitor sees only the folder that was given last."""
    if is_visitor() and run.manifest.dataset == OWN:
        return remembered_source("data", LAST_GIVEN)
    return photos_folder(run)


def folder_to_browse(photo: str | None) -> Path | None:
    """The folder that has the photo which a link names, or else CUB's, or else the one given last."""
    usual = [folder for folder in (remembered_source("data"), remembered_source("data", LAST_GIVEN)) if folder]
    for folder in dict.fromkeys([*usual, *remembered_sources("data")] if photo else []):
        with suppress(UserError, OSError):
            dataset = dataset_in(folder)
            if dataset.images and photo in dataset.paths and (folder in usual or dataset.name != OWN):
                return folder
    return next(iter(usual), None)


def articles_folder_of(run: RunFolder) -> Path | None:
    """Own classes may be named like others', so the articles that trained such a run come before any remembered."""
    split = read_split(run)
    if split.dataset != OWN:
        return remembered_articles(split.dataset, split.classes)
    key, request, folder = data_key(OWN, split.classes), request_of(run), data_folder_of(run)
    given = remembered_source("articles", key)
    if request and request.articles:
        if is_visitor():
            return given if (request.articles, request.data) == (given, folder) else None
        return request.articles if request.articles.is_dir() else given
    with suppress(UserError):
        if folder and (dataset := dataset_in(folder)).articles:
            photo_rows(split, dataset)  # refuses any other data
            return dataset.articles
    return given if is_remembered("articles", key) and not is_visitor() else None
