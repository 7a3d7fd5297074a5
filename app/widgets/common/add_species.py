"""Add a species to a guide from a photo or a description, or give more of either to one that is there."""

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.description import show_unused, unused_in, unused_words
from widgets.common.guides import (
    TRIAL_NOTE,
    find_guide,
    guide_names,
    open_guide,
    save_new_guide,
    select_guide,
    update_guide,
)
from widgets.common.text import literal, reporting_errors
from zslengine.core.errors import UserError
from zslengine.guides.evidence import check_description
from zslengine.store.guides.catalogue import CUB
from zslengine.store.guides.guide import Example, FieldGuide, Species

COPY_NAME = "my-birds"
_NEW = f"A new copy of {CUB}"


@st.dialog("Name this bird")
@reporting_errors()
def add_species(current: str = CUB, example: Example | None = None, description: str = "") -> None:
    """`current` is the guide to offer first. Afterwards `saved_note` says what was done."""
    name = st.text_input("This is a", placeholder="European robin", help="A new species, or one that the guide has.")
    if example:
        description = st.text_area("Description (optional)", placeholder="An orange breast and face, a brown back.")
    guide, copy_name = _destination(current)
    st.caption(TRIAL_NOTE if is_visitor() else "Nothing is trained. A guide keeps a photo's features, not the photo.")
    pressed = st.button("Add to the guide", type="primary")
    known = guide.find(name) if name.strip() else None
    # Below the button, which would otherwise move from under a click.
    clashes = known and description.strip() and (known.description or known.built_in)
    replaces = clashes and st.checkbox("Replace the description that it has")
    show_unused(unused := unused_in(description))
    if not pressed:
        return
    if not name.strip():
        raise UserError("The species has no name. Type one.")
    if description.strip():
        check_description(description)
    if clashes and not replaces:
        raise UserError(f"{name} has a description already. Tick the box to replace it.")
    entries = [Species(name, description=description, examples=(example,) if example else ())]
    if copy_name is None:
        saved = update_guide(guide.name, lambda own: own.adding(entries))
    else:
        saved = save_new_guide(guide.adding(entries), copy_name)
    gained = f"has this {'photo' if example else 'description'} now" if known else "is a new species"
    note = literal(f"{saved.get(name).name} {gained} in the guide {saved.name}.")
    st.session_state["saved_species"] = saved.name, f"{note} {unused_words(unused)}" if unused else note
    select_guide(saved.name)
    st.rerun()


def saved_note() -> str | None:
    """Once after a species was added. Returns its guide's name."""
    guide, note = st.session_state.pop("saved_species", (None, None))
    if note:
        st.success(note, icon=":material/check:")
    return guide


def _destination(current: str) -> tuple[FieldGuide, str | None]:
    """The guide to add to and, if that is the built-in one, the name of its copy."""
    own = [name for name in guide_names() if name != CUB]
    wanted = (current, st.session_state.get("last_guide"), COPY_NAME)
    first = next((name for name in wanted if name in own), _NEW)
    chosen = st.selectbox("Add to", options := [*own, _NEW], options.index(first)) if own else _NEW
    if chosen != _NEW:
        return open_guide(chosen), None
    explanation = f"{CUB} is built in, so the new guide holds its 200 species and this one."
    copy_name = st.text_input("Name of the new guide", "" if find_guide(COPY_NAME) else COPY_NAME, help=explanation)
    return open_guide(CUB), copy_name.strip()
