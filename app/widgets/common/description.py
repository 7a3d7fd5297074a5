"""The viewer's own description: kept across pages, and set against the species' articles."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from widgets.common.runs import BY_CONTENT
from widgets.common.text import literal
from zslengine.birds.phrases.phrase import Described
from zslengine.core.errors import UserError
from zslengine.methods.model import PointsAtPhrases, ReadsDescriptions
from zslengine.methods.registry import built_in_that, model_of
from zslengine.store.run import RunFolder

UNUSED_SHOWN, LONGEST_WORD = 12, 30


@st.cache_resource(max_entries=2, show_spinner="Reading the articles", hash_funcs=BY_CONTENT)
def describer_of(run: RunFolder) -> ReadsDescriptions:
    return model_of(run, ReadsDescriptions).loaded()


def built_in_reader() -> PointsAtPhrases:
    reader = describer_of(built_in_that(PointsAtPhrases))
    assert isinstance(reader, PointsAtPhrases)
    return reader


def unused_words(words: Sequence[str]) -> str:
    """As Markdown."""
    struck = " ".join(f"~~{literal(word[:LONGEST_WORD])}~~" for word in words[:UNUSED_SHOWN])
    return f"Not used: {struck}" + f" and {len(words) - UNUSED_SHOWN:,} more" * (len(words) > UNUSED_SHOWN)


def show_unused(words: Sequence[str]) -> None:
    if words:
        st.caption(unused_words(words), help="The reader does not know these words, or finds no looks in them here.")


def unused_in(text: str) -> tuple[str, ...]:
    """Of a guide's description. One that cannot be read at all is refused when it is saved."""
    with suppress(UserError):
        if text.strip():
            return describer_of(built_in_that(ReadsDescriptions)).describe(text).unused
    return ()


def own_description(run: RunFolder) -> Described | None:
    if text := st.session_state.get("description"):
        with suppress(UserError):  # the Describe page says what is wrong with it
            return describer_of(run).describe(text)
    return None


def show_contest(contest: dict[str, Any]) -> None:
    own = {"name": None, "score": contest["score"], "place": contest["rank"]}
    rivals = [rival | {"place": at + (at >= contest["rank"])} for at, rival in enumerate(contest["rivals"], start=1)]
    lines = [
        f"{entry['place']}\\. {literal(entry['name'])} :gray[{entry['score']:.2f}]"
        if entry["name"]
        else f":primary-background[**{entry['place']}\\. Your description** {entry['score']:.2f}]"
        for entry in sorted([own, *rivals], key=lambda entry: entry["place"])
    ]
    st.markdown("  \n".join(lines))


def show_verdicts(judged: list[dict[str, Any]]) -> None:
    for verdict, heading in (("supports", "Supported"), ("contradicts", "Contradicted")):
        if phrases := [each["phrase"] for each in judged if verdict in each["parts"].values()]:
            st.caption(f"{heading}: {literal('; '.join(phrases))}")
