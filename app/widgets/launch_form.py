"""Describe a job. The fields live in the URL and the workspace, so a refresh loses none."""

from typing import get_args

import streamlit as st

from widgets.folders import folder_input
from zslengine.core.errors import UserError
from zslengine.core.settings.choices import METHODS, parse_assignments
from zslengine.data.benchmark_classes import SPLIT_TITLES
from zslengine.pipelines.launch import train_detached
from zslengine.runs.request import Request
from zslengine.runs.run import Run

_MODELS = {"aibe": "AIBE twins", "pzsc": "Text model"}


def launch_form() -> Run | None:
    """The new run, if one was started just now."""
    method = st.segmented_control(
        "Model",
        list(_MODELS),
        default="aibe",
        required=True,
        format_func=_MODELS.__getitem__,
        key="method",
        bind="query-params",
    )
    own_data = st.toggle("Train from a CUB folder", key="own_data", bind="query-params")
    if own_data:
        st.caption(
            "The first job on a folder computes its features, which takes about 20 minutes for CUB on two cores."
        )
    else:
        st.caption("Trains on the built-in features, with the species described by their articles' term weights.")
    data = folder_input("data") if own_data else None
    # The built-in part features come from a detector that learned from the Proposed Split.
    splits = list(SPLIT_TITLES) if own_data or method == "aibe" else ["ps"]
    split = st.selectbox("Split", splits, format_func=SPLIT_TITLES.__getitem__, key="split", bind="query-params")
    split_lists = folder_input("split_lists") if own_data and split == "ps" else None
    with st.container(horizontal=True):
        name = st.text_input("Name", placeholder="Automatic", key="name", bind="query-params")
        seed = st.number_input("Seed", 0, 2**32 - 1, key="seed", bind="query-params", width=130)
    with st.expander("Settings"):
        st.caption("Give several values, with commas between them, and the validation classes choose.")
        settings = _settings(method)
    wants_articles = method == "pzsc" or settings["semantics"] == ["text"]
    articles = folder_input("articles") if wants_articles else None

    if not st.button("Start training", type="primary", icon=":material/play_arrow:"):
        return None
    if own_data and data is None:
        raise UserError("Give the CUB folder, or switch to the built-in features.")
    request = Request(
        method=method, data=data, split=split, split_lists=split_lists, articles=articles, seed=seed, settings=settings
    )
    with st.spinner("Checking the inputs"):
        return train_detached(request, name.strip() or None)


def _settings(method: str) -> dict[str, list[str]]:
    kind = METHODS[method]
    assignments = []
    for key, field in kind.model_fields.items():
        label = f"`{key}`"
        if choices := get_args(field.annotation):
            value = st.selectbox(label, choices, help=field.description, key=key, bind="query-params")
        else:
            default = ", ".join(f"{value:g}" for value in kind.default_search.get(key, [field.default]))
            value = st.text_input(label, default, help=field.description, key=key, bind="query-params")
        if value.strip():
            assignments.append(f"{key}={value}")
    return parse_assignments(assignments)
