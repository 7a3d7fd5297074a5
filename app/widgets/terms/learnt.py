"""The reader's phrase-by-part heatmap, which stands beside the paper's. A click chooses a phrase."""

import re

import numpy as np
import streamlit as st

from widgets.common.description import built_in_reader
from widgets.common.text import literal
from widgets.terms.heatmap import HeatmapView, clickable_heatmap, show_body_words
from zslengine.analysis.terms import connectivity
from zslengine.analysis.terms.learnt import BODY_WORDS, learnt_body_words, phrase_links
from zslengine.birds.phrases.maps import PhraseLinks
from zslengine.methods.model import PointsAtPhrases
from zslengine.methods.registry import built_in_that, notes_of

COMMONEST = 150  # of the captions' phrases, from which the heatmap chooses unless more are asked for


def phrase_by_part(view: HeatmapView, species: str | None, word_list: str | None, chosen: str) -> None:
    """`species` is a class's name, and `chosen` the phrase to outline."""
    reader = built_in_reader()
    st.markdown("**The learnt reader:** phrases, from captions")
    links, kind = _in_scope(reader, species, word_list)
    allowed = np.ones(len(links.phrases), bool)
    if view.search:
        links = _with(reader, links, re.split(r"\s*,\s*", view.search.lower()))
        kind += " or in your search"
        allowed = connectivity.matching_terms(links.phrases, view.search)
    total = allowed.sum()
    if not view.search:
        allowed[max(COMMONEST, 2 * view.rows) :] = False
    if total:
        _heatmap(reader, links, _rows(links, allowed, view), view, chosen)
    else:
        st.info("No phrase matches. Try a part, a colour, or a phrase such as *white wing bars*.")
    show_body_words(learnt_body_words(reader), "learnt-share")
    st.caption(
        f"{min(total, view.rows)} of {total:,} {kind}. A row shows how a phrase shares its attention among the parts, "
        f"which no word list told it. {literal(' '.join(notes_of(built_in_that(PointsAtPhrases))))}"
    )


def _in_scope(reader: PointsAtPhrases, species: str | None, word_list: str | None) -> tuple[PhraseLinks, str]:
    if species in reader.phrases():
        return phrase_links(reader, species), "phrases in this species' article"
    if word_list == "Body words":
        return reader.links(BODY_WORDS), "body words"
    return phrase_links(reader), "phrases in the captions" + " (it has no article on this species)" * bool(species)


def _with(reader: PointsAtPhrases, links: PhraseLinks, typed: list[str]) -> PhraseLinks:
    """Any phrase can have a row, listed or not."""
    new = reader.links([phrase for phrase in typed if phrase not in links.phrases])
    return PhraseLinks(new.phrases + links.phrases, links.parts, np.hstack([new.strengths, links.strengths]))


def _rows(links: PhraseLinks, allowed: np.ndarray, view: HeatmapView) -> np.ndarray:
    """Each part's first phrases. Its strongest would leave out whatever the reader is unsure of."""
    is_strongest = links.strengths == links.strengths.max(axis=0)
    rows = connectivity.strongest_terms(is_strongest / np.arange(1, len(allowed) + 1), allowed, view.rows)
    return connectivity.clustered(links.strengths, rows) if view.cluster else rows


def _heatmap(reader: PointsAtPhrases, links: PhraseLinks, rows: np.ndarray, view: HeatmapView, chosen: str) -> None:
    shown = PhraseLinks([links.phrases[row] for row in rows], links.parts, links.strengths[:, rows])
    phrases, parts, strengths = _with(reader, shown, [chosen])
    cell = (chosen, parts[strengths[:, phrases.index(chosen)].argmax()]) if chosen in phrases else None
    clickable_heatmap(
        "learnt",
        "Each phrase's share of attention for each part",
        (parts, phrases, strengths),
        view,
        cell,
        lambda phrase, _: st.session_state.update(phrase=phrase, term=None, part=None),
    )
