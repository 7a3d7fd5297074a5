"""A guide's three kinds of evidence: how many species have each, and how to get more."""

import os
from dataclasses import replace

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.guide_names import has_model_on_disk, is_busy, job_of, names_button
from widgets.common.guides import unread_prompts, update_guide
from widgets.common.text import literal, reporting_errors
from widgets.guides.changes import finish, show_entries
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.data.downloads.origins import MIRROR_VARIABLE, TERMS
from zslengine.guides.texts import prompt
from zslengine.pipelines.grounding.result import WEB_TRAINED
from zslengine.pipelines.guide_jobs import GuideJobRequest, start_preparing
from zslengine.pipelines.guides.additions import NO_MODEL, model_setting
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.guide import FieldGuide

_MODELS = {DEFAULT_IMAGE_TEXT_MODEL: "SigLIP", "imageomics/bioclip-2": "BioCLIP 2", NO_MODEL: "No model"}


def names_in_use(guide: FieldGuide) -> list[bool]:
    unread = unread_prompts(guide)
    return [guide.model is not None and not (unread and prompt(own, guide.model) in unread) for own in guide.species]


def model_field(current: str) -> str:
    explanation = (
        "It reads the names. Type any other in transformers' or open_clip's layout: its name on Hugging Face, or its "
        "folder. Choose no model if your names are codes or nicknames. You are asked before any download."
    )
    models = list(dict.fromkeys([*_MODELS, current]))
    return st.selectbox(
        "Image-and-text model", models, models.index(current), _title, help=explanation, accept_new_options=True
    )


def evidence_cards(guide: FieldGuide) -> None:
    columns = st.container(key="evidence").columns(3, border=True)
    for column, card in zip(columns, (_names, _descriptions, _photos), strict=True):
        with column.container(gap="xsmall"), reporting_errors():
            card(guide)
    if findings := (job := job_of(guide)) and job.result.get("findings"):
        with st.expander(f"Articles that need a look: {len(findings):,}", icon=":material/warning:"):
            show_entries([line.partition(": ")[::2] for line in findings], "articles", "Articles that need a look")
            st.caption("Choose the species below, and paste a description of your own.")


def _heading(title: str, icon: str, count: int, guide: FieldGuide) -> None:
    colour = "gray" if not count else "green" if count == len(guide.species) else "orange"
    st.markdown(f":material/{icon}: **{title}** :{colour}-badge[{count:,} of {len(guide.species):,}]")


def _names(guide: FieldGuide) -> None:
    _heading("Names", "label", count := sum(names_in_use(guide)), guide)
    if guide.model is None:
        st.caption("Not used, since the guide has no image-and-text model.")
    else:
        st.caption(f"**{literal(_title(guide.model))}.** {WEB_TRAINED}")
    if is_visitor() or is_busy(guide):
        return
    if guide.model and count < len(guide.species):
        names_button(guide)
    if guide.name != CUB and st.button("Change the model", icon=":material/swap_horiz:", type="tertiary"):
        _change_model(guide)


def _descriptions(guide: FieldGuide) -> None:
    count = sum(bool(own.description or own.built_in) for own in guide.species)
    _heading("Descriptions", "article", count, guide)
    st.caption("Read part by part, with the names blanked. This is the papers' task, and the weakest of the three.")
    can_fetch = count < len(guide.species) and not is_visitor() and not is_busy(guide)
    if can_fetch and st.button("Fetch articles", icon=":material/download:"):
        _fetch_articles(guide, len(guide.species) - count)


def _photos(guide: FieldGuide) -> None:
    _heading("Photos", "photo_library", sum(bool(own.examples or own.built_in) for own in guide.species), guide)
    st.caption("One a species already works well, and each correction adds one. Only their features are kept.")
    if guide.species:
        query = {} if guide.name == CUB else {"guide": guide.name}
        st.page_link("views/photo.py", label="Name a photo", icon=":material/arrow_forward:", query_params=query)


@st.dialog("Change the model")
@reporting_errors()
def _change_model(guide: FieldGuide) -> None:
    require_owner()
    model = model_field(guide.model or NO_MODEL)
    st.caption("Folders that were sorted by names must then be sorted again. The corrections stay.")
    if st.button("Use this model", type="primary"):
        setting = model_setting(model)
        finish(update_guide(guide.name, lambda own: replace(own, model=setting)), "The model is changed.")


@st.dialog("Fetch articles")
@reporting_errors()
def _fetch_articles(guide: FieldGuide, lacking: int) -> None:
    require_owner()
    st.markdown(f"From Wikipedia, for the {lacking:,} species with no description. It goes on if you leave this page.")
    with st.form("fetch-articles", border=False):
        explanation = "Wikipedia asks who is downloading. It is sent with each request, and nowhere else."
        contact = st.text_input("Your email address or web page", st.session_state.get("contact", ""), help=explanation)
        st.caption(TERMS["articles"])
        if st.form_submit_button("Fetch", type="primary"):
            mirror, names = os.environ.get(MIRROR_VARIABLE), has_model_on_disk(guide)
            start_preparing(GuideJobRequest(guide=guide.name, contact=contact, mirror=mirror, names=names))
            st.session_state["contact"] = contact
            st.rerun()


def _title(model: str) -> str:
    return _MODELS.get(model, model)
