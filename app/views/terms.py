"""Which terms connect to which parts, over all classes and for one species?"""

import numpy as np
import pandas as pd
import streamlit as st

from widgets.charts import show_chart
from widgets.runs import choose_run, show_protocol, show_text_accuracy
from widgets.tables import long_table
from zslengine.analysis import connectivity
from zslengine.analysis.connectivity import TOP_TERMS
from zslengine.charts.parts import bars_by_part
from zslengine.charts.terms import overlap_heatmap, term_heatmap
from zslengine.data.dataset import species_name
from zslengine.data.term_weights import TermWeights
from zslengine.runs.tables import read_terms

CHART_HEIGHT = 240


def term_by_part(parts: list[str], text: TermWeights, strengths: np.ndarray) -> None:
    controls, heatmap = st.columns([1, 3], gap="large")
    names = [species_name(name) for name in text.classes]
    species = controls.selectbox(
        "Species", names, index=None, placeholder="All species", key="species", bind="query-params"
    )
    search = controls.text_input(
        "Search terms", placeholder="bill, tail, yellow", key="search", bind="query-params", max_chars=200
    ).strip()
    kind = controls.pills("Only", list(connectivity.WORD_LISTS), key="only", bind="query-params")
    count = controls.select_slider("Terms shown", [21, 42, 70, 140], key="count", bind="query-params")

    in_scope = text.weights.any(axis=0)
    explanation = "Strength is the norm of the weights that link a term to a part"
    if species:
        article = text.weights[names.index(species)]
        strengths, in_scope = connectivity.for_article(strengths, article), article > 0
        explanation += ", times the term's TF-IDF weight in this article"
    linked = strengths.max(axis=0) > 0
    allowed = in_scope & connectivity.matching_terms(text.terms, search) if search else linked
    if kind:
        allowed = allowed & connectivity.listed_terms(text.terms, kind)
    if not allowed.any():
        heatmap.info(
            "No term matches. Try part of a word, or all species. Stop words and words of one article are left out."
            if search or kind
            else "The model kept none of these terms. Train it with a lower `sparsity_weight`."
        )
        return
    columns = connectivity.strongest_terms(strengths, allowed, count)
    with heatmap:
        figure = term_heatmap(parts, [text.terms[column] for column in columns], strengths[:, columns])
        show_chart(figure, "heatmap", "The strength of each term's link to each part")
    controls.caption(
        f"{len(columns)} of {allowed.sum():,} terms, grouped by their strongest part. {explanation}. "
        f"The model kept {linked.sum():,} of {in_scope.sum():,} terms; a blank row is one that it dropped."
    )


def parts_compared(accuracy: dict[str, float], text: TermWeights, strengths: np.ndarray) -> None:
    parts = list(accuracy)
    alone, summed, shared = st.columns(3, gap="large")
    with alone:
        st.markdown("**Accuracy of each part alone, %**", help="Unseen accuracy when only this part's score counts.")
        show_chart(bars_by_part(accuracy, height=CHART_HEIGHT), "alone", "Accuracy of each part alone")
    with summed:
        over_all = st.session_state.get("sum_all", False)
        st.markdown(
            f"**Summed connections, {'all' if over_all else f'top {TOP_TERMS}'} terms**",
            help="The strengths of a part's links, added up (head to beak, Figure 6).",
        )
        sums = dict(
            zip(parts, connectivity.summed_connections(strengths, None if over_all else TOP_TERMS), strict=True)
        )
        show_chart(bars_by_part(sums, height=CHART_HEIGHT - 40, style=".3r"), "summed", "Summed connections per part")
        st.toggle("Sum over all terms", key="sum_all")
    with shared:
        st.markdown(
            f"**Overlap of the top {TOP_TERMS} terms, %**",
            help="The share of the row's top terms that are also the column's (head to beak, Figure 8).",
        )
        show_chart(overlap_heatmap(parts, connectivity.term_overlap(strengths)), "overlap", "Overlap between parts")

    st.subheader(f"Each part's top {TOP_TERMS} terms", anchor=False)
    tops = zip(parts, connectivity.top_terms(strengths), strict=True)
    table = pd.DataFrame({part: pd.Series([text.terms[at] for at in top], dtype=str) for part, top in tops})
    table.insert(0, "Rank", range(1, len(table) + 1))
    long_table(table, "top-terms", "Each part's most strongly linked terms")


story, figures = st.columns([5, 4], vertical_alignment="bottom")
with story:
    st.title("Which words attach to which parts", anchor=False)
    st.write(
        "The text model learns each species from its Wikipedia article, one body part at a time. "
        "Nobody tells it which word belongs to which part."
    )
with figures.container(horizontal=True, gap="medium", vertical_alignment="bottom", horizontal_alignment="right"):
    run = choose_run("pzsc")
    show_text_accuracy(run.metrics)

terms, accuracy_alone = read_terms(run), run.metrics["zsl_by_part"]
links = connectivity.without_negligible(run.read_arrays("connectivity")["connectivity"])
first, second = st.tabs(["Term by part", "Parts compared"], key="view", bind="query-params")
with first:
    term_by_part(list(accuracy_alone), terms, links)
if second.open:
    with second:
        parts_compared(accuracy_alone, terms, links)
show_protocol(run)
