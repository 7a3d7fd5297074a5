"""Show text and figures. Whatever came from a user or a file stays text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from zslengine.core.errors import UserError


def literal(text: str) -> str:
    """Most of Streamlit's labels render Markdown."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    # Links, icons, emoji and arrows are found after escapes are read; an empty span between the pieces hides them.
    return re.sub(r"(\\[:@]|www|(?<!\S)\\[-<>~])", r"\1:red[]", escaped, flags=re.IGNORECASE)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        st.error(literal(str(error)), icon=":material/error:")


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1f}%"


def chance(probability: float) -> str:
    """Rounding must not claim certainty."""
    return "< 0.1%" if probability < 0.001 else "> 99.9%" if probability > 0.999 else f"{probability:.1%}"


def seen_badge(seen: bool) -> str:
    return ":gray-badge[seen]" if seen else ":orange-badge[unseen]"
