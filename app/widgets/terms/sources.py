"""The articles and photos behind the Terms page, or a note on how to get them. No note names a folder."""

from pathlib import Path

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.folders import articles_folder_of, data_folder_of, dataset_in, link_to_downloads, offer_folder
from widgets.common.runs import BY_CONTENT
from widgets.common.sketches import STAND_IN, birds_of
from zslengine.analysis.terms.crops import TermResponses, detector_behind
from zslengine.core.errors import UserError
from zslengine.data.articles import read_articles
from zslengine.data.dataset import OWN
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split


@st.cache_resource(max_entries=2, ttl="1m", show_spinner="Reading the articles")
def _articles(folder: Path, classes: list[str]) -> list[str]:
    return read_articles(folder, classes)


@st.cache_resource(max_entries=2, ttl="10m", show_spinner="Reading the part features", hash_funcs=BY_CONTENT)
def _responses(run: RunFolder, folder: Path | None) -> TermResponses:
    return TermResponses(run, dataset_in(folder) if folder else None)


def articles_or_note(run: RunFolder, classes: list[str], purpose: str) -> list[str] | None:
    lack = "They are not shipped with the app"
    try:
        if folder := articles_folder_of(run):
            return _articles(folder, classes)
    except (UserError, OSError):
        lack = "The chosen folder does not have one for each of this run's species"
    st.info(f"{purpose} needs the articles. {lack}. {_remedy(run)}", icon=":material/article:")
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_folder("articles", run)
        if run.manifest.dataset != OWN:
            link_to_downloads("Get articles")
    return None


def responses_or_note(run: RunFolder) -> TermResponses | None:
    try:
        detector = detector_behind(run)
    except UserError as error:
        st.info(str(error), icon=":material/hide_image:")
        return None
    lack = "They are not shipped with the app"
    if folder := data_folder_of(run):
        try:
            if responses := _responses(run, folder):
                return responses
            lack = "The chosen folder has none of this run's test photos"
        except (UserError, OSError):
            lack = "They cannot be read from the chosen folder"
    photos = "this run's photos" if run.manifest.dataset == OWN else f"the photos of {run.manifest.dataset}"
    need, birds = f"Showing crops needs {photos}. {lack}. {_remedy(run)}", birds_of(detector)
    can_sketch = birds is not None and all(path in birds for path in read_split(run).paths)
    if can_sketch:
        st.caption(f"{need} Until then, sketches stand in.", help=STAND_IN)
    else:
        st.info(need, icon=":material/image:")
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_folder("data", run)
        if run.manifest.dataset == "CUB":
            link_to_downloads()
    return _responses(run, None) if can_sketch else None


def _remedy(run: RunFolder) -> str:
    if is_visitor():
        return "The app's owner can add them."
    return f"{'Give' if run.manifest.dataset == OWN else 'Download them, or give'} their folder."
