"""Which terms connect to which parts, over all classes and for one species?"""

import streamlit as st

from widgets.runs import choose_run, show_accuracy, show_protocol
from zslengine.analysis.connectivity import matching_terms, strongest_terms, without_negligible
from zslengine.charts.terms import term_heatmap
from zslengine.data.dataset import species_name
from zslengine.runs.tables import read_terms

st.title("Which words attach to which parts")
st.write(
    "The text model learns to recognise a species from its Wikipedia article, one body part at a time. "
    "Nobody tells it which word belongs to which part: these links are what it found."
)
controls, heatmap = st.columns([1, 3], gap="large")
with controls:
    run = choose_run("pzsc")
    text = read_terms(run)
    names = [species_name(name) for name in text.classes]
    species = st.selectbox("Species", names, index=None, placeholder="All species", key="species", bind="query-params")
    search = st.text_input(
        "Search terms", placeholder="bill, tail, yellow", key="search", bind="query-params", max_chars=200
    )
    count = st.slider("Terms shown", 7, 140, 28, step=7)
    with st.container(horizontal=True, gap="medium"):
        show_accuracy(run.metrics)
    show_protocol(run)

strengths = without_negligible(run.read_arrays("connectivity")["connectivity"])
in_scope = text.weights.any(axis=0)
explanation = "Strength is the norm of the weights that link a term to a part"
if species:
    article = text.weights[names.index(species)]
    strengths, in_scope = strengths * article, article > 0
    explanation += ", times the term's TF-IDF weight in this article"
linked = strengths.max(axis=0) > 0
allowed = in_scope & matching_terms(text.terms, search) if search.strip() else linked

with heatmap:
    if allowed.any():
        columns = strongest_terms(strengths, allowed, count)
        st.plotly_chart(
            term_heatmap([text.terms[column] for column in columns], strengths[:, columns]),
            config={"displayModeBar": False},
            key="heatmap",
            alt="The strength of each term's link to each part",
        )
        st.caption(
            f"{len(columns)} of {allowed.sum():,} terms, grouped by their strongest part. {explanation}. "
            f"The model kept {linked.sum():,} of {in_scope.sum():,} terms; a blank row is one that it dropped."
        )
    elif search.strip():
        st.info(
            "No term matches. Try part of a word, or all species. Stop words and words of one article are left out."
        )
    else:
        st.info("The model kept none of these terms. Train it with a lower sparsity_weight.")
