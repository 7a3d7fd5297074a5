"""Whole guides: make one from a list, copy, pack, import or remove it."""

from functools import partial

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.guides import save_new_guide, select_guide, update_guide
from widgets.common.text import literal, reporting_errors
from widgets.common.uploads import release
from widgets.guides.changes import finish
from widgets.guides.evidence import model_field
from zslengine.core.errors import UserError
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.data.species_lists import SpeciesList, parse_species_list, read_uploaded_list
from zslengine.pipelines.guide_jobs import forget_guide
from zslengine.pipelines.guides.additions import listed_species, model_setting
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.file import SUFFIX
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.guides.packs import import_guide, pack_guide

_FORMS = "Common or scientific names; BirdNET's labels; eBird's life list, data, taxonomy or bar chart; or AviList."


def new_guide_button() -> None:
    if st.button("New guide", icon=":material/add:", type="primary"):
        _new_guide()


def add_list_button(guide: FieldGuide) -> None:
    if st.button("Add a list", icon=":material/playlist_add:", type="tertiary"):
        _add_list(guide)


def guide_menu(name: str, guide: FieldGuide | None) -> None:
    """`guide` is None if it cannot be read."""
    dialogs = {"Copy": partial(_copy, guide)} if guide else {}
    if not is_visitor():
        dialogs |= {"Pack": partial(_pack, guide)} if guide else {}
        dialogs |= {"Import": partial(_import)} | ({"Remove": partial(_remove, name)} if name != CUB else {})
    if dialogs and (chosen := st.menu_button("More", list(dialogs))):
        dialogs[chosen]()


def copy_button(guide: FieldGuide) -> None:
    if st.button("Copy it", icon=":material/content_copy:"):
        _copy(guide)


@st.dialog("New guide", width="medium")
@reporting_errors()
def _new_guide() -> None:
    with st.form("new-guide", border=False, enter_to_submit=False):
        name = st.text_input("Name of the guide", placeholder="garden").strip()
        fields = _ListFields()
        model = DEFAULT_IMAGE_TEXT_MODEL if is_visitor() else model_field(DEFAULT_IMAGE_TEXT_MODEL)
        if not st.form_submit_button("Make the guide", type="primary"):
            return
    if not name:
        raise UserError("The guide has no name. Give it one, such as garden.")
    listed = fields.read()
    guide = save_new_guide(FieldGuide(name, model=model_setting(model)).adding(listed_species(listed)), name)
    fields.finish(guide, f"{guide.name} has {len(guide.species):,} species.", listed)


@st.dialog("Add a list", width="medium")
@reporting_errors()
def _add_list(before: FieldGuide) -> None:
    with st.form("add-list", border=False, enter_to_submit=False):
        fields = _ListFields()
        if not st.form_submit_button("Add the species", type="primary"):
            return
    if not (listed := fields.read()).species:
        raise UserError("There is nothing to add. Paste some names, or give a list.")
    guide = update_guide(before.name, lambda own: own.adding(listed_species(listed)))
    new = len(guide.species) - len(before.species)
    fields.finish(guide, f"{guide.name} has {len(guide.species):,} species, {new:,} of them new.", listed)


class _ListFields:
    def __init__(self) -> None:
        example = "European robin\nGreat tit\nTurdus merula"
        self._text = st.text_area("Species, one a line", placeholder=example, height=150)
        # A list's reader needs a file, and nothing of a visitor's is written to disk.
        self._file = None if is_visitor() else st.file_uploader("Or a species list", help=_FORMS)

    def read(self) -> SpeciesList:
        if self._file and self._text.strip():
            raise UserError("There are both pasted names and a file. Give one now, and add the other afterwards.")
        if self._file:
            return read_uploaded_list(self._file.getvalue(), self._file.name)
        return parse_species_list(self._text) if self._text.strip() else SpeciesList([], [])

    def finish(self, guide: FieldGuide, message: str, listed: SpeciesList) -> None:
        release([self._file] if self._file else [])
        rows = [(own, f", in row {own.row:,}" if own.row else "") for own in listed.left_out]
        finish(guide, message, [(own.entry, str(own).removeprefix(f"{own.entry}: ") + row) for own, row in rows])


@st.dialog("Copy the guide")
@reporting_errors()
def _copy(guide: FieldGuide) -> None:
    with st.form("copy-guide", border=False):
        name = st.text_input("Name of the copy", f"{guide.name[:59]}-copy").strip()
        if st.form_submit_button("Make the copy", type="primary"):
            finish(save_new_guide(guide, name), f"{name} is a copy of {guide.name}.")


@st.dialog("Pack the guide")
@reporting_errors()
def _pack(guide: FieldGuide) -> None:
    require_owner()
    st.markdown(
        "One file for a colleague, with the names, the descriptions and the photos' features. It holds no photo, and "
        "a model in a folder gives way to SigLIP. Wikipedia's articles are under CC BY-SA."
    )
    st.download_button("Download the pack", pack_guide(guide), guide.name + SUFFIX, type="primary", on_click="ignore")


@st.dialog("Import a guide")
@reporting_errors()
def _import() -> None:
    require_owner()
    with st.form("import-guide", border=False):
        explanation = "For a larger file, use `zsl guide import`."
        file = st.file_uploader("A packed guide", type=SUFFIX, help=explanation)
        explanation = "A guide that needs a model other than SigLIP is refused unless you name that model here."
        allowed = st.text_input("Allow the model", placeholder="Optional", help=explanation).strip()
        if not st.form_submit_button("Import the guide", type="primary"):
            return
    if file is None:
        raise UserError(f"There is no file yet. Give one that ends in {SUFFIX}.")
    try:
        guide = import_guide(file, allowed_models=[allowed] if allowed else [])
    except UserError as error:
        raise UserError(str(error).replace("with --allow-model", 'under "Allow the model"')) from error
    release([file])
    finish(guide, f"{guide.name} has {len(guide.species):,} species.")


@st.dialog("Remove the guide")
@reporting_errors()
def _remove(name: str) -> None:
    require_owner()
    st.markdown(f"This removes **{literal(name)}** for good, with its corrections and sorts. Your photos stay.")
    if st.button("Remove for good", type="primary"):
        forget_guide(name)
        select_guide(CUB)
        finish(None, f"{name} is removed.")
