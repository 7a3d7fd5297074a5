"""How good are the detections, image by image, and where do they fail?"""

import math
from itertools import zip_longest
from pathlib import Path

import streamlit as st

from widgets.folders import folder_input
from widgets.runs import PCK_HELP, choose_run, show_protocol
from widgets.text import literal, percent, reporting_errors, seen_badge
from widgets.uploads import KEPT, kept_uploads
from zslengine.charts.parts import accuracy_by_part, marked_bird
from zslengine.data.cub import read_cub
from zslengine.data.photos import read_photo
from zslengine.pipelines.gallery import Comparison, compare
from zslengine.runs.catalogue import finished_runs
from zslengine.runs.run import Run

COLUMNS = 3
PER_PAGE = 9


@st.cache_resource(max_entries=4, ttl="10m", show_spinner="Reading the annotations")
def comparisons(content_hash: str, folder: Path, _detector: Run) -> list[Comparison]:
    """The first of every species, then the second of every species, so that a page is varied."""
    by_species: dict[str, list[Comparison]] = {}
    for comparison in sorted(compare(_detector, read_cub(folder)), key=lambda comparison: comparison.seen):
        by_species.setdefault(comparison.species, []).append(comparison)
    return [comparison for turn in zip_longest(*by_species.values()) for comparison in turn if comparison]


st.title("Where the parts are found")
st.write("The detector marks 15 keypoints on a bird, and the seven part boxes follow from them.")
figures, bars = st.columns(2, gap="medium", vertical_alignment="center")
with figures.container(horizontal=True, gap="medium"):
    run = choose_run("detector")
    st.metric("PCK, given the bird's box", percent(run.metrics["pck"]), help=PCK_HELP, width="content")
    locators = [
        locator for locator in finished_runs("locator") if locator.manifest.detector == run.manifest.content_hash
    ]
    if locators:
        explanation = f"The same, when the bird must be found first ({locators[0].metrics['test_photos']} photos)."
        st.metric("PCK, whole photos", percent(locators[0].metrics["pck"]), help=explanation, width="content")
bars.plotly_chart(
    accuracy_by_part(run.metrics["pck_by_part"]), config={"displayModeBar": False}, alt="PCK for each part"
)
show_protocol(run)

if uploads := kept_uploads():
    st.subheader("Your uploads", anchor=False)
    for column, (name, tile) in zip(st.columns(KEPT), uploads.items(), strict=False):
        column.image(tile, alt="An uploaded bird with its detected parts")
        column.text(name)

st.subheader("Detections beside the annotations", anchor=False)
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    folder = folder_input("data")
if folder is None:
    st.info(
        "The gallery needs CUB's photos, which are not shipped with the app. Download CUB-200-2011 from "
        "[Caltech](https://data.caltech.edu/records/65de6-vp158), unpack it, and give its folder above. "
        "Photos that you upload on the Photo page appear here too.",
        icon=":material/folder_open:",
    )
    st.stop()
shown = comparisons(run.manifest.content_hash, folder, run)
if not shown:
    st.info("This folder has none of the run's test photos. Give a folder with more of CUB.")
    st.stop()

with controls:
    names = sorted({comparison.species for comparison in shown})
    if species := st.selectbox(
        "Species", names, index=None, placeholder="All", key="species", bind="query-params", width=240
    ):
        shown = [comparison for comparison in shown if comparison.species == species]
    if st.toggle("Most misses first"):
        shown = sorted(shown, key=lambda comparison: comparison.hits - comparison.visible)
    pages = math.ceil(len(shown) / PER_PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=140)

columns = st.columns(COLUMNS)
for place, comparison in enumerate(shown[(page - 1) * PER_PAGE : page * PER_PAGE]):
    with columns[place % COLUMNS].container(border=True), reporting_errors():
        st.markdown(
            f"**{literal(comparison.species)}** {seen_badge(comparison.seen)}  \n"
            f":small[{comparison.hits} of {comparison.visible} keypoints found]"
        )
        photo = read_photo(comparison.file)
        sides = {"Detected": comparison.detected, "Annotated": comparison.annotated}
        for side, (caption, marks) in zip(st.columns(2, gap="xsmall"), sides.items(), strict=True):
            side.image(marked_bird(photo, comparison.bird, *marks), caption, alt=f"{caption} parts")
st.caption(
    "Test photos only. CUB annotates keypoints; the boxes on both sides follow from keypoints by the same rule. "
    "Photos and annotations: CUB-200-2011, Wah et al., for non-commercial research and education."
)
