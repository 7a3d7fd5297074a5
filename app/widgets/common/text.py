"""Show text and figures. Whatever came from a user or a file stays text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from widgets.common.access import for_viewer, is_visitor
from zslengine.core.errors import UserError, message_of
from zslengine.core.redaction import has_path

UNEXPECTED = "Something went wrong in the app. Reload the page, or choose something else. Its terminal has the details."
FOR_THE_OWNER = "A file that this needs is missing or damaged on the server. Please tell the owner of this app."

_log = logging.getLogger("zslengine.app")


def literal(text: str) -> str:
    """Most of Streamlit's labels render Markdown."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", for_viewer(text))
    # Links, icons, emoji and arrows are found after escapes are read; an empty span between the pieces hides them.
    return re.sub(r"(\\[:@]|www|(?<!\S)\\[-<>~])", r"\1:red[]", escaped, flags=re.IGNORECASE)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        message = message_of(error)
        if is_visitor() and (isinstance(error, OSError) or has_path(message)):
            _log.warning(message)
            message = FOR_THE_OWNER
        st.error(literal(message), icon=":material/error:")
    except Exception:
        if st.get_option("client.showErrorDetails") != "none":
            raise  # not started by `zsl app`, so a developer or a test is looking
        _log.exception("Unexpected error")
        st.error(UNEXPECTED, icon=":material/error:")


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1f}%"


def probability_text(probability: float) -> str:
    """Rounding must not claim certainty."""
    return "< 0.1%" if probability < 0.001 else "> 99.9%" if probability > 0.999 else f"{probability:.1%}"


def seen_badge(seen: bool) -> str:
    return ":gray-badge[seen]" if seen else ":orange-badge[unseen]"
