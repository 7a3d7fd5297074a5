"""What is on screen is what the address says, and one Back returns to it. See docs/code.md.

On arrival, by a link, the menu, Back or a paste, the address decides every bound field. After that the fields decide
the address. assets/address.js is the browser's half. Streamlit has no public way to do either, so this file alone
reaches into its session state; tests/browser/test_address.py shows whether a new version still allows it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn
from urllib.parse import parse_qs, urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from widgets.common.text import literal
from zslengine.core.workspace import bundled

_PAGE, _ARRIVED, _NOTES = "address-page", "address-arrived", "address-notes"


class _PageEnded(BaseException):
    """No error, so it passes what reports them."""


@contextmanager
def keeping_the_address(page: str) -> Iterator[None]:
    """Around the whole of a page."""
    script = (bundled("assets") / "address.js").read_text(encoding="utf-8")
    st.components.v2.component("address", js=script)(key="address")
    before = st.session_state.get(_PAGE)
    arrived = before != page or _context().is_history_navigation
    if arrived and before:
        _forget_fields()
        # Streamlit has dropped whatever shares its name with a field of the last page.
        _set_address(parse_qs(_context().query_string, keep_blank_values=True))
    st.session_state.update({_PAGE: page, _ARRIVED: arrived, _NOTES: st.container()})
    with suppress(_PageEnded):
        yield
    if before:  # a fresh page agrees with its address already
        _write_fields()


@contextmanager
def fields_in_the_address() -> Iterator[None]:
    """Around a fragment with a bound field that can move on the page, since a fragment runs without the page."""
    yield
    if _context().fragment_ids_this_run:
        _write_fields()


def end_page() -> NoReturn:
    """Unlike Streamlit's own stop, it lets the address lose the fields that were not drawn."""
    raise _PageEnded


def just_arrived() -> bool:
    """Whether the address decides this run of the page. For state that is no bound field."""
    return bool(st.session_state.get(_ARRIVED))


def amend_address(changes: Mapping[str, str | Sequence[str]]) -> None:
    """On arrival and before the fields are drawn: as if the link had said this. An empty list drops a parameter."""
    _set_address({**{key: st.query_params.get_all(key) for key in st.query_params}, **changes})


def note_on_link(text: str) -> None:
    """Say, above the page, how it differs from what the link asked for."""
    st.session_state[_NOTES].warning(literal(text), icon=":material/link_off:")


def _context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context
    return context


def _set_address(parameters: Mapping[str, str | Sequence[str]]) -> None:
    query = urlencode(parameters, doseq=True)
    with _context().session_state.query_params() as address:
        address.set_initial_query_params(query)  # which fields start from
        address.populate_from_query_string(query)
    st.query_params.update()  # tells the browser


def _forget_fields() -> None:
    """Streamlit keeps a bound field's value when it leaves the screen, and gives it to the next of that name."""
    state = _context().session_state._state
    for field, key in list(state._key_id_mapper.id_key_mapping.items()):
        if field in state._query_param_bound_widget_ids:
            st.session_state.pop(key, None)


def _write_fields() -> None:
    """Streamlit misses a field whose choice has left its options, and one that has moved on the page."""
    session = _context().session_state
    with session.query_params() as address:
        for key, binding in address._bindings_by_param.items():
            if (field := session._state.get_widget_metadata(binding.widget_id)) and key in session._state:
                if (value := session._state[key]) == field.deserializer(None):
                    address.discard_param_no_forward_msg(key)
                else:
                    address.set_with_no_forward_msg(key, _in_address(field.serializer(value)))
    st.query_params.update()


def _in_address(value: object) -> str | list[str]:
    if isinstance(value, list):
        return [str(item) for item in value] or ""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
