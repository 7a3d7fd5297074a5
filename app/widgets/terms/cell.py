"""One cell of a heatmap: the crops that respond to a term or show a phrase, and the sentences that use a term."""

from html import escape

import numpy as np
import streamlit as st
from PIL import ImageOps

from widgets.common.description import built_in_reader, describer_of, show_unused
from widgets.common.sketches import show_sketch, stored_bird
from widgets.common.text import literal, reporting_errors
from widgets.terms.heatmap import IN_ADDRESS, Cell
from widgets.terms.sources import articles_or_note, responses_or_note
from zslengine.analysis.terms.connectivity import WORD_LISTS
from zslengine.analysis.terms.crops import PER_SPECIES, PartCrop, detector_behind
from zslengine.analysis.terms.links import TermLinks
from zslengine.analysis.terms.mentions import mentions
from zslengine.charts.marked_text import marked_spans
from zslengine.core.errors import UserError
from zslengine.data.dataset import species_name
from zslengine.data.photos import read_photo
from zslengine.data.term_weights import TermWeights
from zslengine.methods.model import PointsAtPhrases
from zslengine.methods.registry import built_in_that
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

CROPS, PER_ROW, TILE = 8, 4, 200
SENTENCES = 40
CROPS_HELP = (
    "The figure under a crop is its *response*: how much it raises the score of species whose articles use the term. "
    "It may look like those species without showing what the word means. Only test photos are searched, and at most "
    f"{PER_SPECIES} of a species are shown, unless one is chosen. *Unseen* species had no training photo."
)
SHOWING_HELP = (
    "The test photos in which the built-in reader finds the phrase best, of the chosen species if there is one. The "
    "figure under a crop is how far it fits better than most photos do."
)


def choose_cell(links: TermLinks) -> tuple[Cell | None, str]:
    """A cell of the paper's heatmap, or else a phrase for the reader's."""
    left, middle, right = st.columns([4, 4, 5], gap="xsmall")
    for_term = {"on_change": st.session_state.update, "kwargs": {"phrase": ""}, "index": None, **IN_ADDRESS}
    for_phrase = {"on_change": st.session_state.update, "kwargs": {"term": None, "part": None}, **IN_ADDRESS}
    term = left.selectbox("Term", links.text.terms, placeholder="Any", key="term", **for_term)
    part = middle.selectbox("Part", links.parts, placeholder="Strongest", key="part", **for_term)
    phrase = right.text_input("Or a phrase", placeholder="red crown", key="phrase", max_chars=200, **for_phrase).strip()
    if phrase or term is None:
        return None, phrase
    return (term, part or links.parts[links.strengths[:, links.text.terms.index(term)].argmax()]), ""


def show_cell(run: RunFolder, links: TermLinks, label: int | None, cell: Cell | None) -> None:
    if cell is None:
        st.info(
            "Click a cell of either heatmap, or type a term or any phrase above, to see the crops behind it.",
            icon=":material/touch_app:",
        )
        return
    term, part = cell
    column = links.text.terms.index(term)
    strengths = dict(zip(links.parts, links.strengths[:, column], strict=True))
    species = None if label is None else links.text.classes[label]
    with st.container(key="crops", gap="xsmall"):
        _term_crops(run, term, part, [name for name in links.parts if strengths[name]], species)
    if term in WORD_LISTS["Colours"]:  # a crop that responds to "red" need not be red
        shown = {"phrase": f"{term} {part}", "term": None, "part": None}
        st.button(f"Crops that show “{shown['phrase']}”", on_click=st.session_state.update, kwargs=shown)
    with st.container(key="sentences", gap="xsmall"):
        _sentences(run, links.text, column, part, label)


def show_phrase(phrase: str, species: str | None) -> None:
    """`species` is a class's name."""
    run, reader = built_in_that(PointsAtPhrases), built_in_reader()
    try:
        described = describer_of(run).describe(phrase)
    except UserError as error:
        st.info(literal(str(error)), icon=":material/edit_note:")
        return
    named = [part for own in described.phrases for part in own.parts]
    links = reader.links([phrase])
    part = links.parts[links.strengths.argmax()] if links.phrases else next(iter(named), links.parts[0])
    with st.container(key="crops", gap="xsmall"):
        st.markdown(f"**{part.capitalize()} crops that show “{literal(phrase)}”**", help=SHOWING_HELP)
        show_unused(described.unused)
        _crops(run, phrase, part, species if species in reader.phrases() else None, "shows it")


def _term_crops(run: RunFolder, term: str, part: str, linked_parts: list[str], species: str | None) -> None:
    st.markdown(f"**{part.capitalize()} crops that respond most to “{literal(term)}”**", help=CROPS_HELP)
    if part in linked_parts:
        _crops(run, term, part, species, "responds")
    elif linked_parts:
        st.info(f"The model suppressed this link, so no crop responds. Try {' or '.join(linked_parts)}.")
    else:
        st.info("The model suppressed this term, so no crop responds. Choose a shaded cell.")


def _crops(run: RunFolder, words: str, part: str, species: str | None, verb: str) -> None:
    if not (responses := responses_or_note(run)):
        return
    label = None if species is None else read_split(run).classes.index(species)
    crops = responses.strongest(words, part, CROPS, label)
    if not crops and species:
        st.info(f"No test photo of this species at hand {verb}. Clear the species to search them all.")
    elif not crops:
        st.info(f"None of the {len(responses):,} test photos at hand {verb}. Choose another cell.")
    for place, crop in enumerate(crops):
        if place % PER_ROW == 0:
            row = st.columns(PER_ROW, gap="xsmall")
        with row[place % PER_ROW].container(gap="xxsmall"), reporting_errors():
            _tile(run, crop, part)


def _tile(run: RunFolder, crop: PartCrop, part: str) -> None:
    if crop.file:
        tile = ImageOps.fit(read_photo(crop.file).cut(crop.box), (TILE, TILE * 3 // 4))
        st.image(tile, width="stretch", alt=f"A bird's {part}")
    elif bird := stored_bird(detector_behind(run), crop.path):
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
