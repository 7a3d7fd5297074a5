"""The likeliest species, why one leads another, and the paper's ranking of its terms."""

from typing import Any

import streamlit as st

from widgets.common.charts import show_chart
from widgets.common.text import literal, probability_text, seen_badge
from zslengine.charts.grounding import grounded_photo, lead_by_part
from zslengine.data.dataset import species_name
from zslengine.data.photos import Photo
from zslengine.methods.classification import Classification
from zslengine.pipelines.grounding.result import UNFAMILIAR
from zslengine.store.run import RunFolder

_INDUCTIVE = "An *unseen* species is known from its description alone."
_TRANSDUCTIVE = (
    "An *unseen* species has a description and no labelled photo. The model also saw its test photos without labels, "
    "including those under *Data set*."
)


def show_species(report: dict[str, Any], namer: RunFolder) -> None:
    if report["unfamiliar"]:
        nearest = literal(", ".join(species["name"] for species in report["species"][:3]))
        st.warning(f"**{UNFAMILIAR}** Its parts and marks are still read from the photo.", icon=":material/help:")
        st.caption(f"The nearest, though none is near: {nearest}.")
        return
    st.markdown("**Likeliest species**", help="A close relative of a known species can be taken for it.")
    st.caption(_TRANSDUCTIVE if namer.manifest.transductive else _INDUCTIVE)
    with st.container(gap="xsmall"):
        for species in report["species"]:
            label = f"**{literal(species['name'])}** {seen_badge(species['seen'])}"
            st.progress(species["score"], f"{label} {probability_text(species['score'])}")


def show_why(classification: Classification) -> None:
    # With no key, the fields start afresh for each photo's ranking.
    ranked = [classification.classes[label] for label in classification.ranked]
    left, right = st.columns(2)
    species = left.selectbox("Why", ranked, format_func=species_name)
    rival = right.selectbox("and not", [name for name in ranked if name != species], format_func=species_name)
    why = classification.why(classification.classes.index(species), classification.classes.index(rival))
    show_chart(lead_by_part(why), "why", "Each part's share of one species' lead over another")
    st.caption(
        "A species' score is the cosine between the photo's features and the species' centre. It is a sum, so these "
        "shares add up to the real difference. A part's share is its own feature's, plus what it predicts of the "
        "whole bird's feature; the *remainder* is what no part predicts. A part out of view adds next to nothing."
    )


def show_paper_ranking(photo: Photo, report: dict[str, Any]) -> None:
    picture, table = st.columns([3, 2])
    with picture, st.container(key="photo-frame", height="stretch"):
        show_chart(grounded_photo(photo, report), "figure", "The photo with its part boxes and terms")
    lines = [
        f"**{name}** {literal(', '.join(term['term'] for term in part['terms'])) if part else ':gray[not in view]'}"
        for name, part in report["parts"].items()
    ]
    table.markdown("  \n".join(lines))
    table.caption(
        f"The paper's ranking of the words in the {literal(species_name(report['article']))} article, by what each "
        "adds to that species' score through this part. It favours words that tell species apart, such as their "
        "names, whatever the photo shows."
    )
