"""Ask where the folders of stopped jobs are now."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from widgets.common.folders import typed_path
from widgets.common.text import literal
from zslengine.jobs.request import FOLDERS, Request


def moved_folder_fields(requests: Sequence[Request], key: str) -> dict[str, Path]:
    """A field for each folder that is gone, or empty as an unplugged disk's mount point is."""
    moved = {}
    for field, title in FOLDERS.items():
        folders = (getattr(request, field) for request in requests)
        if gone := next((folder for folder in folders if folder and not any(folder.glob("*"))), None):
            label = f"The {title} is no longer at {literal(str(gone))}. Where is it now?"
            if folder := typed_path(st.text_input(label, key=f"moved-{field}-{key}", placeholder="Its new path")):
                moved[field] = folder
    return moved
