"""The guides as this viewer has them. A visitor's changes are a trial, held in memory until the tab closes."""

from collections.abc import Callable, Collection
from dataclasses import replace

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.address import amend_address, just_arrived, note_on_link
from widgets.common.models import start_loading_names
from zslengine.core.errors import UserError
from zslengine.encoders.image_text_files import is_on_disk
from zslengine.guides.evidence import kinds_of, unread_names
from zslengine.guides.namer import GuideNamer
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides import catalogue
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.names import check_name, folded

# More would be long work, which is a job's.
NAMES_AT_ONCE = 8
TRIAL_NOTE = "This is a trial: it lasts until you close or reload this tab, and nothing is saved."


def guide_names() -> list[str]:
    return list(dict.fromkeys([*catalogue.guide_names(), *_trials()]))


def find_guide(name: str) -> str | None:
    """Its name as it is spelt, whatever the case."""
    return next((own for own in guide_names() if folded(own) == folded(name)), None)


def open_guide(name: str) -> FieldGuide:
    return _trials().get(find_guide(name) or name) or catalogue.open_guide(name)


def is_trial(guide: FieldGuide) -> bool:
    return guide.name in _trials()


def choose_guide(width: int = 190) -> FieldGuide:
    names = guide_names()
    wanted = st.session_state.pop("next_guide", None)
    if not just_arrived():
        if wanted in names:
            st.session_state["guide"] = wanted
    elif (asked := st.query_params.get("guide")) and asked not in names:
        amend_address({"guide": find_guide(asked) or []})
        if not find_guide(asked):
            note_on_link(f"There is no guide named {asked[:80]} here, so the page opens with {CUB}.")
    explanation = "The species that compete. Make your own on the Guides page."
    name = st.selectbox("Guide", names, key="guide", bind="query-params", help=explanation, width=width)
    st.session_state["last_guide"] = name
    return open_guide(name)


def note_missing(key: str, offered: Collection[str], noun: str) -> None:
    """Before a field, which would silently pass over a link's choice that the guide does not have."""
    if just_arrived() and (asked := st.query_params.get(key)) and asked not in offered:
        note_on_link(f"This guide has no {noun} {asked[:80]}, which the link names. The page opens without it.")


def select_guide(name: str) -> None:
    """`choose_guide` shows it the next time it is drawn, unless the viewer has left the page."""
    st.session_state["next_guide"] = name


def update_guide(name: str, change: Callable[[FieldGuide], FieldGuide], *, create: bool = False) -> FieldGuide:
    if not is_visitor():
        return catalogue.change_guide(name, change, create=create)
    catalogue.check_changeable(name)
    return _try(change(FieldGuide(name) if create and not find_guide(name) else open_guide(name)))


def save_new_guide(guide: FieldGuide, name: str) -> FieldGuide:
    if not is_visitor():
        return catalogue.save_new_guide(guide, name)
    check_name(name, "guide")
    if holder := find_guide(name):
        raise UserError(f"A guide named {holder} exists already. Choose another name.")
    return _try(replace(guide, name=name))


def guide_cache() -> ArrayCache:
    return st.session_state.setdefault("trial_cache", ArrayCache(persist=False)) if is_visitor() else ArrayCache()


def unread_prompts(guide: FieldGuide) -> frozenset[str]:
    """What its image-and-text model has yet to encode. Looking up thousands of names is too slow for every redraw."""
    cache = guide_cache()
    asked, unread = st.session_state.get("unread_prompts", (None, frozenset()))
    if asked != (guide, cache.version):
        asked, unread = (guide, cache.version), frozenset(unread_names(guide, cache).values())
        st.session_state["unread_prompts"] = asked, unread
    return unread


def prepared(guide: FieldGuide) -> GuideNamer | None:
    """It uses names once they are all encoded, and the other evidence until then. None if there is nothing to go by."""
    return _with_names(guide) or _without_names(guide)


# A namer holds its guide, so no other guide can get that id.
@st.cache_resource(max_entries=4, show_spinner="Reading the guide", hash_funcs={FieldGuide: id}, validate=bool)
def _with_names(guide: FieldGuide) -> GuideNamer | None:
    if not (guide.species and guide.model and is_on_disk(guide.model)):
        return None
    if len(unread := unread_names(guide, cache := guide_cache())) > NAMES_AT_ONCE:
        return None
    if unread:
        start_loading_names(guide.model).result().encode_names(guide, cache)
    return GuideNamer(guide, cache=cache)


@st.cache_resource(max_entries=4, show_spinner="Reading the guide", hash_funcs={FieldGuide: id}, validate=bool)
def _without_names(guide: FieldGuide) -> GuideNamer | None:
    kinds = {kind for species in guide.species for kind in kinds_of(species, guide)} - {"names"}
    return GuideNamer(guide, kinds, guide_cache()) if kinds else None


def _trials() -> dict[str, FieldGuide]:
    return st.session_state.setdefault("trial_guides", {})


def _try(guide: FieldGuide) -> FieldGuide:
    _trials()[guide.name] = guide
    return guide
