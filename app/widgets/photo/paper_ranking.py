"""Head to beak's Figure 7: the terms that count most through each part."""

import html

import streamlit as st

from widgets.common.charts import show_chart
from widgets.common.text import literal
from zslengine.charts.annotated_photo import boxed_bird
from zslengine.charts.grounding import grounded_photo
from zslengine.charts.style import PART_COLOURS
from zslengine.data.dataset import species_name
from zslengine.data.photos import Photo
from zslengine.pipelines.grounding.result import Grounding


def show_paper_ranking(photo: Photo, grounding: Grounding) -> None:
    report = grounding.report()
    article = literal(species_name(report["article"]))
    st.caption(f"Words from the article of the nearest of CUB's species, whatever the guide: **{article}**.")
    # The style sheet shows one of the two, since a narrow window has no room for labels beside the photo.
    with st.container(key="photo-frame", height="stretch"):
        show_chart(grounded_photo(photo, report), "figure", "The photo with its part boxes and terms")
    with st.container(key="photo-plain"):
        st.image(boxed_bird(photo, report), alt="The photo with its part boxes")
    rows = []
    for name, part in report["parts"].items():
        terms = html.escape(", ".join(term["term"] for term in part["terms"])) if part else "<i>not in view</i>"
        rows.append(f'<div class="part-terms" style="border-color: {PART_COLOURS[name]}"><b>{name}</b> {terms}</div>')
    st.html("".join(rows))
    st.caption(
        "The paper's ranking of the words in that article, by what each adds to that species' score through this "
        "part. It favours words that tell species apart, such as their names, whatever the photo shows."
    )
