"""The term-by-part heatmap and its controls. A click chooses a term and a part."""

from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from widgets.common.charts import show_chart
from zslengine.analysis.terms import connectivity
from zslengine.analysis.terms.links import TermLinks
from zslengine.charts.terms import term_heatmap

# A choice is held in the URL, and outlasts a visit to another tab.
IN_ADDRESS: dict[str, Any] = {"bind": "query-params", "persist_state": "page"}
Cell = tuple[str, str]  # a term and a part
COUNTS = [21, 42, 70, 140]
# A longer heatmap scrolls on its own, so that what a click brings up stays in view.
TALLEST = 500
SCALE_HELP = (
    "*Per term* shades each row against its strongest cell, to show where a term goes. "
    "*Per part* does so for each column, to show a weak part's terms."
)
CLUSTER_HELP = "Put terms side by side that link to the same parts in the same proportions."


def term_by_part(
    controls: DeltaGenerator,
    place: DeltaGenerator,
    links: TermLinks,
    label: int | None,
    word_list: str | None,
    cell: Cell | None,
) -> None:
    with controls:
        search = st.text_input(
            "Search terms", placeholder="bill, tail, yellow", key="search", max_chars=200, **IN_ADDRESS
        ).strip()
        scale = st.pills("Scale", list(connectivity.SCALES), key="scale", help=SCALE_HELP, **IN_ADDRESS)
        cluster = st.toggle("Cluster rows", key="cluster", help=CLUSTER_HELP, **IN_ADDRESS)
        count = st.select_slider("Terms shown", COUNTS, key="count", **IN_ADDRESS)

    text, strengths = links.text, links.strengths
    in_scope = text.weights.any(axis=0)
    explanation = "*Strength* is the size of the weights that link a term to a part"
    if label is not None:
        strengths, in_scope = strengths * text.weights[label], text.weights[label] > 0
        explanation += ", times the term's *TF-IDF*: how often this article uses it, and how few others do"
    linked = strengths.max(axis=0) > 0
    allowed = in_scope & connectivity.matching_terms(text.terms, search) if search else linked
    if word_list:
        allowed = allowed & connectivity.listed_terms(text.terms, word_list)
    if not allowed.any():
        place.info(
            "No term matches. Try part of a word, or all species. The commonest and rarest words are not terms."
            if search or word_list
            else "The model kept none of these terms. Choose another run, or train with a lower `sparsity_weight`."
        )
        return

    columns = connectivity.strongest_terms(strengths, allowed, count)
    order = "clustered" if cluster else "grouped by their strongest part"
    if cluster:
        columns = connectivity.clustered(strengths, columns)
    scrolls = len(columns) > COUNTS[0]
    if cell and (own := text.terms.index(cell[0])) not in columns and (allowed if search else in_scope)[own]:
        columns = np.insert(columns, 0, own)
        order = f"the chosen one first and the rest {order}"
    with place.container(height=TALLEST if scrolls else "content", border=False):
        _clickable(links.parts, [text.terms[column] for column in columns], strengths[:, columns], scale, cell)
    place.caption(
        f"{len(columns)} of {allowed.sum() + (~allowed[columns]).sum():,} terms, {order}. "
        f"{'Scroll the heatmap for more. ' * scrolls}{explanation}. "
        f"The model kept {linked.sum():,} of {in_scope.sum():,} terms; a blank row is one that it suppressed."
    )


def _clickable(parts: list[str], terms: list[str], strengths: np.ndarray, scale: str | None, cell: Cell | None) -> None:
    def choose_cell() -> None:
        for point in st.session_state["heatmap"].selection.points[-1:]:
            row, column = divmod(point["point_index"], len(parts))
            if row < len(terms):
                st.session_state.update(term=terms[row], part=parts[column])

    shades = connectivity.scaled(strengths, scale) if scale else None
    figure = term_heatmap(parts, terms, strengths, shades=shades, chosen=cell or (None, None))
    show_chart(figure, "heatmap", "The strength of each term's link to each part", on_select=choose_cell)
