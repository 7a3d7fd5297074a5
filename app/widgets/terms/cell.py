"""One cell of the heatmap: the crops of the part that respond to the term, and the sentences that use it."""

from html import escape

import numpy as np
import streamlit as st
from PIL import ImageOps

from widgets.common.sketches import show_sketch, stored_bird
from widgets.common.text import literal, reporting_errors
from widgets.terms.heatmap import IN_ADDRESS, Cell
from widgets.terms.sources import articles_or_note, responses_or_note
from zslengine.analysis.terms.crops import PER_SPECIES, PartCrop
from zslengine.analysis.terms.links import TermLinks
from zslengine.analysis.terms.mentions import mentions
from zslengine.charts.marked_text import marked_spans
from zslengine.data.dataset import species_name
from zslengine.data.photos import read_photo
from zslengine.data.term_weights import TermWeights
from zslengine.methods.model import LinksTerms
from zslengine.methods.registry import model_of
from zslengine.store.run import RunFolder

CROPS, PER_ROW, TILE = 8, 4, 200
SENTENCES = 40
CROPS_HELP = (
    "The figure under a crop is its *response*: how much it raises the score of species whose articles use the term. "
    "It may look like those species without showing what the word means. Only test photos are searched, and at most "
    f"{PER_SPECIES} of a species are shown. *Unseen* species had no training photo."
)


def choose_cell(links: TermLinks) -> Cell | None:
    left, right = st.columns([3, 2], gap="xsmall")
    term = left.selectbox("Term", links.text.terms, index=None, placeholder="Click a cell", key="term", **IN_ADDRESS)
    part = right.selectbox("Part", links.parts, index=None, placeholder="Strongest", key="part", **IN_ADDRESS)
    if term is None:
        return None
    return term, part or links.parts[links.strengths[:, links.text.terms.index(term)].argmax()]


def show_cell(run: RunFolder, links: TermLinks, label: int | None, cell: Cell | None) -> None:
    if cell is None:
        st.info(
            "Click a cell, or type a term above, to see the part crops that respond to it most and the sentences "
            "that use it.",
            icon=":material/touch_app:",
        )
        return
    term, part = cell
    column = links.text.terms.index(term)
    strengths = dict(zip(links.parts, links.strengths[:, column], strict=True))
    with st.container(key="crops", gap="xsmall"):
        _crops(run, term, part, [name for name in links.parts if strengths[name]])
    with st.container(key="sentences", gap="xsmall"):
        _sentences(run, links.text, column, part, label)


def _crops(run: RunFolder, term: str, part: str, linked_parts: list[str]) -> None:
    st.markdown(f"**{part.capitalize()} crops that respond most to “{literal(term)}”**", help=CROPS_HELP)
    if part not in linked_parts:
        st.info(
            f"The model suppressed this link, so no crop responds. Try {' or '.join(linked_parts)}."
            if linked_parts
            else "The model suppressed this term, so no crop responds. Choose a shaded cell."
        )
    elif responses := responses_or_note(run):
        crops = responses.strongest(term, part, CROPS)
        if not crops:
            st.info(f"None of the {len(responses):,} test photos at hand responds. Choose another cell.")
        for place, crop in enumerate(crops):
            if place % PER_ROW == 0:
                row = st.columns(PER_ROW, gap="xsmall")
            with row[place % PER_ROW].container(gap="xxsmall"), reporting_errors():
                _tile(run, crop, part)


def _tile(run: RunFolder, crop: PartCrop, part: str) -> None:
    if crop.file:
        tile = ImageOps.fit(read_photo(crop.file).cut(crop.box), (TILE, TILE * 3 // 4))
        st.image(tile, width="stretch", alt=f"A bird's {part}")
    elif bird := stored_bird(model_of(run, LinksTerms).feature_source(), crop.path):
        show_sketch(bird, boxed=True, only=part)
    notes = [f"{crop.response:.2g}", *["unseen"] * (crop.seen is False), *filter(None, [crop.photographer])]
    st.html(
        f'<div style="font-size:.75rem;line-height:1.2">{escape(crop.species)}<br>'
        f'<span style="opacity:.7">{escape(", ".join(notes))}</span></div>'
    )


def _sentences(run: RunFolder, text: TermWeights, column: int, part: str, label: int | None) -> None:
    term = text.terms[column]
    st.markdown(f"**Sentences that use “{literal(term)}”**")
    articles = articles_or_note(run, text.classes, "Showing sentences")
    if articles is None:
        return
    order = np.argsort(-text.weights[:, column], kind="stable").tolist() if label is None else [label]
    found = mentions(term, part, articles, order)
    if not found:
        st.info(
            "No article at hand uses it. Choose another term, or give the articles that this run was trained on."
            if label is None
            else "This species' article does not use it. Clear the species to search them all."
        )
        return
    lines = (
        f"<p style='font-size:.875rem;margin-bottom:.5rem'><b>{escape(species_name(text.classes[each.label]))}:</b> "
        f"{marked_spans(each.sentence, [(*span, part) for span in each.spans])}</p>"
        for each in found[:SENTENCES]
    )
    st.container(height=260 if len(found) > 3 else "content", border=True).html("".join(lines))
    st.caption(f"{min(len(found), SENTENCES)} of {len(found):,}, with any that describe the {part} first.")
