"""Choose the photo to look at: an upload, a sample, the camera, or one of the data set's."""

import random

import streamlit as st

from widgets.common.address import just_arrived
from widgets.common.folders import dataset_in, folder_to_browse, link_to_downloads
from widgets.common.text import literal
from widgets.common.uploads import PhotoQuery, camera_field, forget_upload, upload_field, uploads
from widgets.photo.samples import SAMPLE, choose_sample, offer_sample
from zslengine.data.dataset import species_name
from zslengine.data.photos import read_photo
from zslengine.data.splits import Role
from zslengine.pipelines.grounding.runs import GroundingRuns, naming_run
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

UPLOAD, CAMERA, DATA_SET = "Upload", "Camera", "Data set"
_ROLES = {
    Role.TRAIN: "The models trained on this photo.",
    Role.TEST_SEEN: "It is a test photo of a seen species.",
    Role.TEST_UNSEEN: "The species is unseen: no model had its name with any photo.",
}
_TRANSDUCTIVE_ROLES = _ROLES | {Role.TEST_UNSEEN: "The species is unseen, but training saw its photos without labels."}


def choose_photo(runs: GroundingRuns) -> PhotoQuery | None:
    if just_arrived() or "source" not in st.session_state:
        st.session_state["source"] = _linked_source() or UPLOAD
    source = st.segmented_control(
        "Photo from",
        [UPLOAD, SAMPLE, CAMERA, DATA_SET],
        required=True,
        key="source",
        wrap=True,
        label_visibility="collapsed",
    )
    if source == DATA_SET:
        return _from_data_set(naming_run(runs))
    if source == SAMPLE:
        return choose_sample()
    if source == CAMERA:
        camera_field()
    else:
        upload_field("Bird photos")
    if source == UPLOAD and not uploads():
        offer_sample()
    return _from_uploads(runs)


def linked(key: str) -> str:
    """The address's `photo` or `sample`, which it still holds while the viewer is leaving for another source."""
    return st.query_params.get(key, "") if st.session_state["source"] == _linked_source() else ""


def _linked_source() -> str | None:
    return DATA_SET if "photo" in st.query_params else SAMPLE if "sample" in st.query_params else None


def _from_uploads(runs: GroundingRuns) -> PhotoQuery | None:
    kept = uploads()
    for query in kept.values():  # all of them, since the other pages show them too
        query.ground(runs)
    if not kept:
        return None
    if st.session_state.get("shown_upload") not in kept:
        st.session_state["shown_upload"] = list(kept)[-1]
    names = {file_id: query.name for file_id, query in kept.items()}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        label = f"Show one of {len(kept)}" if len(kept) > 1 else "Shown"
        shown = st.selectbox(
            label, list(kept), format_func=names.__getitem__, key="shown_upload", persist_state="session"
        )
        st.button("Remove", type="tertiary", on_click=forget_upload, args=(shown,))
    return kept[shown]


def _from_data_set(namer: RunFolder) -> PhotoQuery | None:
    folder = folder_to_browse(st.query_params.get("photo"))
    dataset = dataset_in(folder) if folder else None
    if dataset is None or dataset.images is None:
        st.info("No data set's photos are on this machine. Upload a photo instead.")
        link_to_downloads()
        offer_sample()
        return None
    asked = st.query_params.get("photo")
    if asked and asked not in dataset.paths:
        st.info("The data folder lacks the photo that the link names. Choose another.")
    path = st.selectbox(
        "Photo", dataset.paths, index=None, placeholder="Type a species", key="photo", bind="query-params"
    )
    st.button(
        "Random photo",
        icon=":material/casino:",
        on_click=lambda: st.session_state.update(photo=random.choice(dataset.paths)),
    )
    if path is None:
        return None
    row, split = dataset.paths.index(path), read_split(namer)
    roles = _TRANSDUCTIVE_ROLES if namer.manifest.transductive else _ROLES
    role = roles[Role(split.roles[split.paths.index(path)])] if path in split.paths else ""
    st.caption(literal(f"Labelled {species_name(dataset.classes[dataset.labels[row]])}. {role}"))
    if st.session_state.get("picked_file") != dataset.file(row):
        credit = literal(f"Photo by {dataset.photographers[row]}.") if dataset.photographers else ""
        picked = PhotoQuery(path, read_photo(dataset.file(row)), credit=credit)
        st.session_state.update(picked=picked, picked_file=dataset.file(row))
    return st.session_state["picked"]
