"""Describe a job. The fields live in the URL and the workspace, so a refresh loses none."""

from pathlib import Path
from typing import Literal

import streamlit as st

from widgets.folders import dataset_in, folder_input, link_to_downloads
from widgets.settings_fields import settings_fields
from widgets.text import literal, reporting_errors
from zslengine.core.errors import UserError
from zslengine.core.settings.base import DEFAULT_BACKBONE
from zslengine.core.settings.choices import METHODS, RECOGNISERS
from zslengine.data.benchmark_classes import SPLIT_TITLES
from zslengine.data.dataset import Dataset
from zslengine.pipelines.launch import train_detached
from zslengine.runs.catalogue import BUILT_IN, built_in, finished_runs
from zslengine.runs.request import Request
from zslengine.runs.run import Run

_METHODS = [method for method in METHODS if method != "locator"]
_PRESETS: dict[Literal["default", "paper"], str] = {"default": "Ours", "paper": "Paper's"}
_HINTS = {
    "aibe": "Trains twins, without and with USA. Set `embedding` for FCE and GAE, and `neighbours` to 0 for no graph.",
    "teacher": "Fine-tunes the backbone; AIBE can then take its features. Set `uvc_weight` to 0 to leave out UVC.",
    "pzsc": "Head to beak's part-based model. Set `boxes` for detected (DET) or annotated (ATN) parts.",
    "detector": "Finds keypoints and part boxes, and stores the features that the other methods train on.",
    "marks": "Names each part's colour, pattern and shape. It learns from the seen classes' rows of CUB's attributes.",
    "transport": "Our recogniser. Set `pool` to mix in seen photos, and `imbalance` for a long-tailed pool.",
    "phrases": "Our text model. Set `pool` to make it transductive, and `control` to spoil the articles.",
}


def launch_form() -> Run | None:
    """The new run, if one was started just now."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method", _METHODS, format_func=lambda method: METHODS[method].title, key="method", bind="query-params"
        )
        kind, recognises = METHODS[method], method in RECOGNISERS
        preset = _preset() if kind.published("CUB") else "default"
    st.caption(_HINTS.get(method, "A baseline that the papers compare themselves with."))

    own_data = not recognises or st.toggle(
        "Use a data folder", key="own_data", bind="query-params",
        help="Without one, the job trains on stored features, and the classes are described by their articles.",
    )  # fmt: skip
    folder_place = st.container() if own_data else None
    left, right = st.columns(2)
    split = left.selectbox(
        "Split", list(SPLIT_TITLES), index=None, placeholder="The data's own",
        format_func=SPLIT_TITLES.__getitem__, key="split", bind="query-params",
    )  # fmt: skip
    with right:
        features = _features_run(method, own_data) if "features" in kind.inputs else None
    folder, dataset = None, None
    if folder_place:
        with folder_place:
            folder, dataset = _data_folder(split)

    backbone, split_lists = None, None
    paper_backbone = kind.paper_backbone if preset == "paper" else None
    if source := features or (None if own_data else built_in("detector")):
        backbone = source.manifest.backbone
        if paper_backbone not in (None, backbone):
            st.caption(literal(f"These features come from {backbone}. The paper's backbone needs a data folder."))
    elif dataset is None or dataset.images:
        backbone = st.text_input(
            "Backbone", placeholder=paper_backbone or DEFAULT_BACKBONE, key="backbone", bind="query-params",
            help="A timm or transformers model's name, or a folder that holds one.",
        ).strip()  # fmt: skip
        split_lists = folder_input("split_lists") if split in (None, "ps") else None

    # The button stands above the long list of settings, so that the job it starts appears in view.
    last_fields = st.container()
    with st.expander("Settings and ablations", key="settings", bind="query-params"):
        name_of_data = dataset.name if dataset else source.manifest.dataset if source else "CUB"
        settings = settings_fields(method, kind.published(name_of_data) if preset == "paper" else {})
    wants_articles = method in ("pzsc", "phrases") or settings.get("semantics") == ["text"]
    with last_fields:
        articles = folder_input("articles") if wants_articles else None
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="Automatic", key="name", bind="query-params")
            seed = st.number_input("Seed", 0, 2**32 - 1, key="seed", bind="query-params", width=130)
        if not st.button("Start training", type="primary", icon=":material/play_arrow:", key="start"):
            return None

    request = Request(
        method=method,
        data=folder,
        split=split,
        split_lists=split_lists,
        articles=articles,
        features=str(features.folder) if features else None,
        preset=preset,
        backbone=backbone or None,
        seed=seed,
        settings=settings,
    )
    with last_fields, reporting_errors(), st.spinner("Checking the inputs"):
        if own_data and folder is None:
            raise UserError("Give a data folder, or download CUB.")
        return train_detached(request, name.strip() or None)
    return None


def _preset() -> Literal["default", "paper"]:
    return st.segmented_control(
        "Preset",
        list(_PRESETS),
        default="default",
        required=True,
        format_func=_PRESETS.__getitem__,
        help="Our defaults, or the published settings and backbone.",
        key="preset",
        bind="query-params",
    )


def _data_folder(split: str | None) -> tuple[Path | None, Dataset | None]:
    folder = folder_input("data")
    if folder is None:
        link_to_downloads()
        return None, None
    with reporting_errors():
        dataset = dataset_in(folder, split)
        contents = f"{dataset.name}: {len(dataset.classes)} classes, {len(dataset.paths):,} "
        contents += "photos. The first job computes their features." if dataset.images else "stored features."
        st.caption(literal(contents))
        return folder, dataset
    return folder, None


def _features_run(method: str, own_data: bool) -> Run | None:
    sources = ("detector",) if method in ("pzsc", "marks") else ("detector", "teacher")
    runs = {run.name: run for source in sources for run in finished_runs(source)}
    name = st.selectbox(
        "Features",
        [name for name in runs if own_data or name != BUILT_IN["detector"]],
        index=None,
        placeholder="From the data" if own_data else "Built-in",
        help="Train on the features of a finished detector or Mean Teacher run.",
        key="features",
        bind="query-params",
    )
    return runs[name] if name else None
