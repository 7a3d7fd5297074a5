"""Correct a sorted photo, tell what that changed, and take it back."""

from dataclasses import dataclass

import streamlit as st
from PIL import Image

from widgets.common.access import require_owner
from widgets.common.guides import update_guide
from widgets.common.text import literal, reporting_errors
from widgets.guides.changes import encode_soon
from zslengine.core.files import digest_values
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, SortedPhoto, printable
from zslengine.store.guides.guide import NO_BIRD, NOT_LISTED, FieldGuide, Species


@dataclass
class LastCorrection:
    sort: str
    photo: str
    earlier: str | None  # the correction that it replaced
    added: str | None  # the species that it brought into the guide
    answers: dict[str, tuple[str, str | None]]  # of every photo before it
    is_told: bool = False


def correction_buttons(folder: SortedFolder, photo: SortedPhoto, picture: Image.Image | None) -> None:
    def answer(label: str, icon: str, answer: str | None) -> None:
        callback = reporting_errors()(_correct)
        icon, arguments = f":material/{icon}:", (folder, photo, answer)
        st.button(label, key=f"{label}-{key}", icon=icon, type="tertiary", on_click=callback, args=arguments)

    key = digest_values(printable(photo.photo))[:16]
    with st.container(horizontal=True, gap="small"):
        if photo.corrected:
            answer("Undo", "undo", None)
        elif photo.species:
            answer("Right", "check", NOT_LISTED if photo.status == "not listed" else photo.species)
            if photo.runner_up and photo.status != "not listed":
                answer("Runner-up", "swap_vert", photo.runner_up)
        if st.button("Other", key=f"other-{key}", icon=":material/edit:", type="tertiary"):
            _ask(folder, photo, picture)


def last_correction(folder: SortedFolder) -> bool:
    """Whether there is one to tell of."""
    last: LastCorrection | None = st.session_state.get("last_correction")
    now = _answers(folder)
    if last is None or last.sort != folder.name or now.keys() != last.answers.keys():
        return False
    photo = folder.find(last.photo)
    changed = sum(now[path] != before for path, before in last.answers.items() if path != last.photo)
    others = f"{changed:,} other {'photo' if changed == 1 else 'photos'} changed."
    kept = folder.guide.corrections.get(photo.file.digest)
    message = literal(f"{printable(photo.photo)} is {f'kept as {kept}' if kept else 'no longer corrected'}. {others}")
    if not last.is_told:  # the line below may be scrolled out of sight
        st.toast(message, icon=":material/check:")
        last.is_told = True
    with st.container(horizontal=True, vertical_alignment="center", key="last-correction"):
        st.markdown(message, width="content")
        if kept:
            st.button("Undo", icon=":material/undo:", type="tertiary", on_click=_undo, args=(folder, last))
    return True


@st.dialog("Which bird is this?")
@reporting_errors()
def _ask(folder: SortedFolder, photo: SortedPhoto, picture: Image.Image | None) -> None:
    if picture:
        st.image(picture, width="stretch", output_format="JPEG", alt="The photo to correct")
    names = list(dict.fromkeys([*filter(None, (photo.species, photo.runner_up)), *folder.guide.names]))
    hint = "Choose one, or type a new name"
    answer = st.selectbox("Its species", names, index=None, placeholder=hint, accept_new_options=True)
    with st.container(horizontal=True):
        choices = {"None of these": NOT_LISTED, "No bird": NO_BIRD}
        pressed = [own for label, own in choices.items() if st.button(label)]
    if answer := next(iter(pressed), answer):
        _correct(folder, photo, answer)
        st.rerun()


def _correct(folder: SortedFolder, photo: SortedPhoto, answer: str | None) -> None:
    require_owner()
    before = folder.guide
    guide = update_guide(before.name, lambda own: folder.taught(own, {photo.photo: answer}))
    kept = guide.corrections.get(photo.file.digest)
    added = kept if kept not in (None, NOT_LISTED, NO_BIRD, *before.names) else None
    earlier = before.corrections.get(photo.file.digest)
    st.session_state["last_correction"] = LastCorrection(folder.name, photo.photo, earlier, added, _answers(folder))
    if added and folder.namer.uses_names:
        encode_soon(guide)


@reporting_errors()
def _undo(folder: SortedFolder, last: LastCorrection) -> None:
    def change(guide: FieldGuide) -> FieldGuide:
        guide = folder.taught(guide, {last.photo: last.earlier})
        is_bare = last.added and guide.find(last.added) == Species(last.added)
        return guide.without([last.added]) if last.added and is_bare else guide

    require_owner()
    update_guide(folder.guide.name, change)
    del st.session_state["last_correction"]


def _answers(folder: SortedFolder) -> dict[str, tuple[str, str | None]]:
    return {own.photo: (own.status, None if own.status == "not listed" else own.species) for own in folder.photos}
