"""Where are the semantic centres relative to the photos, without and with USA?"""

import pandas as pd
import streamlit as st

from widgets.runs import choose_run, show_accuracy, show_protocol
from zslengine.charts.embeddings import twin_maps
from zslengine.runs.maps import PROJECTIONS, TWINS, read_map

story, controls = st.columns(2, vertical_alignment="bottom")
with story:
    st.title("What the USA loss does")
    st.write(
        "No photo here was labelled in training: each takes the name of the nearest diamond, which the model places "
        "from a species' description. The *unseen semantic alignment* (USA) loss pulls the diamonds towards the photos."
    )
with controls.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="right"):
    run = choose_run("aibe")
    projection = st.segmented_control(
        "Layout",
        list(PROJECTIONS),
        default="tsne",
        required=True,
        format_func=PROJECTIONS.__getitem__,
        key="projection",
        bind="query-params",
    )
    layout = read_map(run, projection)
    species = st.selectbox(
        "Species", layout.species, index=None, placeholder="All unseen", key="species", bind="query-params", width=200
    )

twin_figures = run.metrics["without_usa"]
for column, (twin, title) in zip(st.columns(2), TWINS.items(), strict=True):
    with column.container(horizontal=True, gap="medium"):
        st.subheader(title, anchor=False, width="content")
        if twin == "with_usa":
            show_accuracy(run.metrics, twin_figures)
        else:
            show_accuracy(twin_figures)
        st.metric(
            "Centre distance",
            f"{layout.twins[twin].distance.mean():.3f}",
            help="From visual to semantic centre in the embedding space (both have length 1), averaged.",
            width="content",
        )

focus = layout.species.index(species) if species else None
st.plotly_chart(twin_maps(layout, focus), key="map", alt="Unseen photos and class centres, without and with USA")
st.caption(
    "Both panels share one layout of the photos, so only the diamonds move. A centre is drawn among its nearest "
    "photos, and a map distorts distances: the table has the true ones."
)
show_protocol(run)

st.subheader("Species by species", anchor=False)
table = pd.DataFrame({"Species": layout.species})
formats = {}
for measure, shown_as in (("accuracy", "%.1f%%"), ("distance", "%.3f")):
    for twin, title in TWINS.items():
        heading = f"{measure.capitalize()} w{title[1:]}"
        table[heading] = getattr(layout.twins[twin], measure)
        formats[heading] = st.column_config.NumberColumn(format=shown_as)
st.dataframe(table, column_config=formats, hide_index=True, alt="Accuracy and centre distance for each unseen species")
