"""Embeddings for a sorted folder: where each species' text puts it, and where the photos moved it."""

import streamlit as st

from widgets.common.sorts import SORT_VIEW, sorted_folder
from widgets.common.text import literal
from widgets.embeddings.explorer import mount_explorer, serve_explorer
from zslengine.charts.folder_scene import FolderScene
from zslengine.pipelines.grounding.result import WEB_TRAINED
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, printable


def folder_page(name: str) -> None:
    folder = sorted_folder(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(literal(f"{printable(folder.request.folder.name)}, sorted by {folder.guide.name}"), anchor=False)
        review = {"guide": folder.guide.name, "view": SORT_VIEW, "folder": name}
        st.page_link("views/guides.py", label="Review the photos", icon=":material/grid_view:", query_params=review)
    scene = _scene(folder)
    with st.container(gap="xsmall"):
        st.markdown(scene.story)
        photos = {"atHand": True, "note": "", "canOpen": False}
        mount_explorer({"scene": scene.data, "uploads": [], "photos": photos, "fitted": None})
    if folder.namer.uses_names:
        st.caption(WEB_TRAINED)
    serve_explorer(scene, scene)


@st.cache_resource(max_entries=1, show_spinner="Drawing the map", hash_funcs={SortedFolder: id})
def _scene(folder: SortedFolder) -> FolderScene:
    return FolderScene(folder)
