"""Ask for a folder on this machine."""

import os
from pathlib import Path

import streamlit as st

from zslengine.runs.sources import Source, remember_source, remembered_source

_FIELDS = {
    "data": ("CUB folder", "CUB_200_2011 or its parent, whole or partial."),
    "articles": ("Articles folder", "One .txt file a species. Left empty, the built-in term weights are used."),
    "split_lists": (
        "Proposed Split lists",
        "A folder with trainval.txt, test_seen.txt and test_unseen.txt. Left empty, a seeded fifth is held out.",
    ),
}


def folder_input(source: Source) -> Path | None:
    label, explanation = _FIELDS[source]
    key = f"folder-{source}"

    def remember() -> None:
        typed = st.session_state[key].strip().strip("\"'")  # file managers copy paths with quotes
        # Path.expanduser would raise for a user who does not exist.
        remember_source(source, Path(os.path.expanduser(typed)).absolute() if typed else None)  # noqa: PTH111

    folder = remembered_source(source)
    st.text_input(label, str(folder or ""), key=key, help=explanation, on_change=remember)
    return folder
