"""A guide's species with their evidence, and the form that adds or edits one."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from widgets.common.description import show_unused, unused_in
from widgets.common.guides import note_missing, update_guide
from widgets.common.models import start_loading
from widgets.common.tables import downloads
from widgets.common.text import literal, reporting_errors
from widgets.common.uploads import release
from widgets.guides.changes import finish
from widgets.guides.evidence import names_in_use
from widgets.guides.making import add_list_button, copy_button
from zslengine.birds.phrases.parser import MAX_CHARACTERS
from zslengine.core.errors import UserError, some
from zslengine.data.photos import decode_photo
from zslengine.guides.evidence import check_description
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.pipelines.guides.grounding import example_of
from zslengine.pipelines.guides.readings import photo_digest
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.guide import Example, FieldGuide, Species

# More would be long work for the server.
PHOTOS_AT_ONCE = 20


def species_panel(guide: FieldGuide) -> None:
    listing, editor = st.columns([3, 2], gap="medium")
    with listing:
        _table(guide)
    with editor, reporting_errors():
        if guide.name == CUB:
            st.info("These are CUB's 200 species, and they are built in. To add to them, make a copy.")
            copy_button(guide)
            return
        note_missing("species", guide.names, "species")
        if "next_species" in st.session_state:
            st.session_state["species"] = st.session_state.pop("next_species")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = {"placeholder": "A new species", "key": "species", "bind": "query-params"}
            chosen = st.selectbox("Add or edit", guide.names, index=None, **options)  # type: ignore[call-overload]
            add_list_button(guide)
        _form(guide, guide.get(chosen) if chosen else None)


def _table(guide: FieldGuide) -> None:
    if not guide.species:
        st.info("This guide has no species yet. Add one by its name, a description or photos, or add a list.")
        return
    table = pd.DataFrame(
        {
            "Species": guide.names,
            "Scientific name": [own.scientific or "" for own in guide.species],
            "Name": names_in_use(guide),
            "Description": [bool(own.description or own.built_in) for own in guide.species],
            "Photos": [len(own.examples) for own in guide.species],
        }
    )
    if any(own.built_in for own in guide.species):
        table["CUB's photos"] = [bool(own.built_in) for own in guide.species]
    if not table["Scientific name"].any():
        del table["Scientific name"]
    if guide.name == CUB:
        del table["Photos"]
    key = f"species-table-{guide.name}-{_round()}"

    def choose() -> None:
        cells = st.session_state[key].selection.cells
        st.session_state["next_species"] = guide.names[cells[0][0]] if cells else None

    st.dataframe(
        table,
        hide_index=True,
        column_config={"Photos": st.column_config.NumberColumn(alignment="center")},
        height=440 if len(table) > 11 else "content",
        key=key,
        on_select=choose,
        selection_mode="single-cell",
        alt="The guide's species, and the evidence for each",
    )
    downloads(table, "species")


def _form(guide: FieldGuide, old: Species | None) -> None:
    shown = old or Species("")
    with st.form(f"species-{guide.name}-{shown.name}-{_round()}", enter_to_submit=False):
        left, right = st.columns(2)
        name = left.text_input("Name", shown.name, placeholder="European robin")
        scientific = right.text_input("Scientific name", shown.scientific or "", placeholder="Optional")
        hint = "CUB's article is used" if shown.built_in else "Optional: an orange breast and face, and a brown back."
        description = st.text_area("Description", shown.description, placeholder=hint, height=110).strip()
        show_unused(unused_in(shown.description))
        files = st.file_uploader("Photos of it", accept_multiple_files=True)
        forget = bool(shown.examples) and st.checkbox(f"Forget its photos so far ({len(shown.examples):,})")
        with st.container(horizontal=True):
            save = st.form_submit_button("Save" if old else "Add the species", type="primary")
            remove = old and st.form_submit_button("Remove the species", type="tertiary", icon=":material/delete:")
    if old and remove:
        _remove(guide, old)
    if not save:
        return
    if not name.strip():
        raise UserError("The species has no name. Give it one, even a nickname.")
    if not old and (known := guide.find(name) or guide.find(scientific)):
        raise UserError(f'The guide has {known.name} already. Choose it under "Add or edit" to change it.')
    is_new_text = description != shown.description
    if description and is_new_text and len(shown.description) <= MAX_CHARACTERS:  # an article may be longer
        check_description(description)
    examples, left_out = _examples(files)

    def change(own: FieldGuide) -> FieldGuide:
        if not old:
            return own.adding([Species(name, scientific, description, examples)])
        text = description if is_new_text else None  # an article may have arrived meanwhile
        own = own.editing(old.name, new_name=name, scientific=scientific, description=text, forget_photos=forget)
        return own.adding([Species(name, examples=examples)])

    guide = update_guide(guide.name, change)
    release(files)
    _start_afresh(guide.get(name).name if old else None)
    if is_new_text and not old and (unused := unused_in(description)):  # the form that would show them is emptied
        left_out.append((some(unused), "the reader could not use these words of the description"))
    finish(guide, f"{guide.get(name).name} is {'saved' if old else 'added'}.", left_out)


@st.dialog("Remove the species")
@reporting_errors()
def _remove(guide: FieldGuide, species: Species) -> None:
    st.markdown(f"This removes **{literal(species.name)}**, with its description, photos and corrections.")
    if st.button("Remove for good", type="primary"):
        guide = update_guide(guide.name, lambda own: own.without([species.name]))
        _start_afresh(None)
        finish(guide, f"{species.name} is removed.")


def _examples(files: Sequence[UploadedFile]) -> tuple[tuple[Example, ...], list[tuple[str, str]]]:
    """And each file that gives none, with the reason."""
    if len(files) > PHOTOS_AT_ONCE:
        raise UserError(f"Give up to {PHOTOS_AT_ONCE} photos at a time. `zsl guide add --photos` takes any number.")
    examples, left_out = [], []
    for file in files:
        try:
            photo = decode_photo(file.getvalue())
        except UserError as error:
            left_out.append((file.name, str(error)))
            continue
        with st.spinner(literal(f"Looking for the bird in {file.name}")):
            found = start_loading(grounding_runs()).result().sight(photo)
        if found:
            examples.append(example_of(found, photo_digest(file.getvalue())))
        else:
            left_out.append((file.name, "no bird found"))
    return tuple(examples), left_out


def _round() -> int:
    """In the keys of the form and the table, which empties them after each change."""
    return int(st.session_state.setdefault("species_round", 0))


def _start_afresh(chosen: str | None) -> None:
    st.session_state["species_round"] = _round() + 1
    st.session_state["next_species"] = chosen
