"""A sorted folder, by its guide as that is now. Its photos are the owner's own, so no visitor sees one."""

import streamlit as st

from widgets.common.access import require_owner
from widgets.common.guides import unread_prompts
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, open_sort
from zslengine.store.guides.catalogue import open_guide
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.guides.sorts import sort_version, stored_sorts

SORT_VIEW = "Sort a folder"


def sorted_folder(name: str) -> SortedFolder:
    require_owner()
    version = sort_version(name)
    guide = open_guide(stored_sorts()[name].guide)
    return _opened(name, version, guide, len(unread_prompts(guide)))


# A folder holds its guide, so no other guide can get that id.
@st.cache_resource(max_entries=2, show_spinner="Naming the photos", hash_funcs={FieldGuide: id})
def _opened(name: str, version: int, guide: FieldGuide, unread: int) -> SortedFolder:
    folder = open_sort(name, guide)
    _ = folder.photos  # while the spinner shows
    return folder
