"""Where are the semantic centres relative to the photos, without and with USA?"""

import pandas as pd
import streamlit as st

from widgets.charts import show_chart
from widgets.runs import choose_run, show_accuracy, show_protocol
from widgets.tables import long_table
from zslengine.charts.embeddings import twin_maps
from zslengine.runs.maps import PROJECTIONS, TWINS, read_map

story, controls = st.columns([6, 5], vertical_alignment="bottom")
with story:
    st.title("What the USA loss does", anchor=False)
    st.write(
        "Each unlabelled photo takes the name of the nearest diamond, placed from its class's description. "
        "*Unseen semantic alignment* (USA) pulls the diamonds to the photos."
    )
with controls.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="right"):
    run = choose_run("aibe", width=180)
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
        "Class", layout.species, index=None, placeholder="All unseen", key="species", bind="query-params", width=190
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
with st.container(key="maps", height="stretch"):
    show_chart(twin_maps(layout, focus), "map", "Unseen photos and class centres, without and with USA", tools=True)
st.caption(
    "Both panels share one layout of the photos, so only the diamonds move. A centre is drawn among its nearest "
    "photos, and a map distorts distances: the table has the true ones."
)
show_protocol(run)

st.subheader("Class by class", anchor=False)
table = pd.DataFrame({"Class": layout.species})
for measure in ("accuracy", "distance"):
    for twin, title in TWINS.items():
        table[f"{measure.capitalize()} w{title[1:]}"] = getattr(layout.twins[twin], measure).astype(float)
long_table(table, "twins-by-class", "Accuracy and centre distance for each unseen class")
