"""Which terms connect to which parts, over all classes and for one species?"""

from collections import Counter

import streamlit as st

from widgets.common.charts import show_chart
from widgets.common.runs import choose_run, show_protocol, show_text_accuracy
from widgets.common.tables import long_table
from widgets.terms.article import kept_and_suppressed
from widgets.terms.cell import choose_cell, show_cell, show_phrase
from widgets.terms.heatmap import IN_ADDRESS, choose_view, term_by_part
from widgets.terms.learnt import phrase_by_part
from zslengine.analysis.terms import connectivity
from zslengine.analysis.terms.connectivity import TOP_TERMS
from zslengine.analysis.terms.links import TermLinks
from zslengine.charts.parts import bars_by_part
from zslengine.charts.terms import overlap_heatmap
from zslengine.data.dataset import species_name
from zslengine.data.term_weights import TermWeights
from zslengine.methods.model import LinksTerms
from zslengine.store.run import RunFolder

CHART_HEIGHT = 240
ONLY_HELP = (
    "The strongest terms are mostly names of birds. *Visual terms* are the words for a part of the body, a colour, "
    "a pattern or a shape."
)


def choose_terms(text: TermWeights) -> tuple[int | None, str | None]:
    """A row of the classes, and a word list."""
    in_words = [species_name(name) for name in text.classes]
    counts = Counter(in_words)  # "A" and "A+" are the same in words
    names = [words if counts[words] == 1 else name for words, name in zip(in_words, text.classes, strict=True)]
    species = st.selectbox(
        "Species", names, index=None, placeholder="All species", key="species", width=210, **IN_ADDRESS
    )
    kind = st.pills("Only", list(connectivity.WORD_LISTS), key="only", help=ONLY_HELP, wrap=True, **IN_ADDRESS)
    return names.index(species) if species else None, kind


def parts_compared(run: RunFolder, links: TermLinks) -> None:
    accuracy, parts, strengths = run.metrics["zsl_by_part"], links.parts, links.strengths
    alone, summed, shared = st.columns(3, gap="large")
    with alone:
        st.markdown("**Accuracy of each part alone, %**", help="Unseen accuracy when only this part's score counts.")
        if None in accuracy.values():
            st.info("The unseen classes have no labelled photo, so this is unknown.")
        else:
            show_chart(bars_by_part(accuracy, height=CHART_HEIGHT), "alone", "Accuracy of each part alone")
    with summed:
        heading, bars = st.container(), st.container()
        over_all = st.toggle("Sum over all terms", key="sum_all", **IN_ADDRESS)
        title = f"Summed connections, {'all' if over_all else f'top {TOP_TERMS}'} terms"
        heading.markdown(f"**{title}**", help="The strengths of a part's links, added up (head to beak, Figure 6).")
        totals = connectivity.summed_connections(strengths, None if over_all else TOP_TERMS)
        sums = dict(zip(parts, totals, strict=True))
        figure = bars_by_part(sums, height=CHART_HEIGHT - 40, style=".3r")
        with bars:
            show_chart(figure, "summed", "Summed connections per part")
    with shared:
        st.markdown(
            f"**Overlap of the top {TOP_TERMS} terms, %**",
            help="The share of the row's top terms that are also the column's (head to beak, Figure 8).",
        )
        show_chart(overlap_heatmap(parts, connectivity.term_overlap(strengths)), "overlap", "Overlap between parts")

    st.subheader(f"Each part's top {TOP_TERMS} terms", anchor=False)
    table = links.top_table(TOP_TERMS)
    table.insert(0, "Rank", range(1, len(table) + 1))
    long_table(table, "top-terms", "Each part's most strongly linked terms")


story, figures = st.columns([5, 4], vertical_alignment="bottom")
with story:
    st.title("Which words attach to which parts", anchor=False)
    st.write(
        "Nobody tells either model which word, or *term*, belongs to which part. The paper's learns from an article "
        "on each species, and the reader from captions of single photos."
    )
with figures.container(horizontal=True, gap="medium", vertical_alignment="bottom", horizontal_alignment="right"):
    run = choose_run(LinksTerms)
    show_text_accuracy(run.metrics)

links = TermLinks.of(run)
_, by_article, compared = st.tabs(
    ["Term by part", "Kept and suppressed", "Parts compared"], key="view", bind="query-params"
)
if compared.open:
    with compared:
        parts_compared(run, links)
else:
    # Two tabs share these controls, and a widget that moves from tab to tab no longer updates the address.
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        label, word_list = choose_terms(links.text)
    if by_article.open:
        lists, article = st.columns([8, 7], gap="medium")
        kept_and_suppressed(run, lists, article, links, label, word_list)
    else:
        with controls:
            view = choose_view()
        species = None if label is None else links.text.classes[label]
        paper, learnt, evidence = st.container(key="heatmaps").columns([8, 9, 9], gap="medium")
        with evidence:
            cell, phrase = choose_cell(links)
        with paper:
            term_by_part(view, links, label, word_list, cell)
        with learnt:
            phrase_by_part(view, species, word_list, phrase)
        with evidence:
            if phrase:
                show_phrase(phrase, species)
            else:
                show_cell(run, links, label, cell)
show_protocol(run)
