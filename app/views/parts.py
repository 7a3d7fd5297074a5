"""How good are the detections, image by image, and where do they fail?"""

import math
from pathlib import Path

import streamlit as st

from widgets.charts import show_chart
from widgets.folders import dataset_in, folder_input, link_to_downloads
from widgets.runs import PCK_HELP, PRECISION_HELP, choose_run, show_protocol
from widgets.text import literal, percent, reporting_errors, seen_badge
from widgets.uploads import KEPT, kept_uploads
from zslengine.charts.parts import bars_by_part, marked_bird
from zslengine.data.parts import ANATOMIES
from zslengine.data.photos import read_photo
from zslengine.pipelines.gallery import Comparison, compare, varied
from zslengine.runs.catalogue import finished_runs
from zslengine.runs.run import Run

COLUMNS = 3
PER_PAGE = 9
BARS_HEIGHT = 110
CREDITS = {
    "CUB": "Photos and annotations: CUB-200-2011, Wah et al., for non-commercial research and education.",
    "NABirds": "Photos and annotations: NABirds, Cornell Lab of Ornithology and its photographers.",
}


@st.cache_resource(max_entries=4, ttl="10m", show_spinner="Reading the annotations")
def comparisons(content_hash: str, folder: Path, _detector: Run) -> list[Comparison]:
    return varied(compare(_detector, dataset_in(folder)))


story, chooser = st.columns([3, 1], vertical_alignment="bottom")
with chooser.container(horizontal_alignment="right"):
    run = choose_run("detector")
dataset, metrics = run.manifest.dataset, run.metrics
anatomy = ANATOMIES[dataset]
story.title("Where the parts are found", anchor=False)
story.write(
    f"The detector marks {len(anatomy.keypoints)} keypoints on a bird, proposes boxes around them, and keeps the best "
    f"for each of {len(anatomy.parts)} parts."
)

keypoints, boxes = st.columns(2, border=True)
with keypoints:
    with st.container(horizontal=True, gap="large"):
        st.metric("Keypoint PCK", percent(metrics["pck"]), help=f"{PCK_HELP} The bird's box is given.", width="content")
        locators = [other for other in finished_runs("locator") if other.manifest.built_on == run.manifest.content_hash]
        if locators:
            explanation = f"The same, when the bird must be found first ({locators[0].metrics['test_photos']} photos)."
            st.metric("On whole photos", percent(locators[0].metrics["pck"]), help=explanation, width="content")
    show_chart(bars_by_part(metrics["pck_by_part"], height=BARS_HEIGHT), "pck", "PCK for each part")
with boxes:
    with st.container(horizontal=True, gap="large"):
        st.metric("Part-box precision", percent(metrics["part_precision"]), help=PRECISION_HELP, width="content")
        explanation = "The same, before the box classifier and regressor."
        st.metric("Proposals alone", percent(metrics["proposal_precision"]), help=explanation, width="content")
    figure = bars_by_part(metrics["part_precision_by_part"], height=BARS_HEIGHT)
    show_chart(figure, "precision", "Box precision for each part")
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
    if dataset == "CUB":
        with controls:
            link_to_downloads()
    st.info(
        f"The gallery needs the photos of {dataset}, which are not shipped with the app. Download them, or give their "
        "folder above. Photos that you upload on the Photo page appear here too.",
        icon=":material/folder_open:",
    )
    st.stop()
shown = comparisons(run.manifest.content_hash, folder, run)
if not shown:
    st.info(f"This folder has none of the run's test photos. Give a folder with more of {dataset}.")
    st.stop()

with controls:
    names = sorted({comparison.species for comparison in shown})
    if species := st.selectbox(
        "Species", names, index=None, placeholder="All", key="species", bind="query-params", width=240
    ):
        shown = [comparison for comparison in shown if comparison.species == species]
    if st.toggle("Most misses first", key="misses", bind="query-params"):
        shown = sorted(shown, key=lambda comparison: comparison.hits - comparison.visible)

gallery = st.container()
with st.container(horizontal_alignment="center"):
    # A new selection gets a new key, and so starts at its first page.
    page = st.pagination(math.ceil(len(shown) / PER_PAGE), key=f"page-{species}-{len(shown)}-{shown[0].file}")
for place, comparison in enumerate(shown[(page - 1) * PER_PAGE : page * PER_PAGE]):
    if place % COLUMNS == 0:
        row = gallery.columns(COLUMNS)
    with row[place % COLUMNS].container(border=True, gap="xsmall"), reporting_errors():
        st.markdown(
            f"**{literal(comparison.species)}** {seen_badge(comparison.seen)}  \n"
            f":small[{comparison.hits} of {comparison.visible} keypoints found]"
        )
        photo = read_photo(comparison.file)
        sides = {"Detected": comparison.detected, "Annotated": comparison.annotated}
        for side, (caption, marks) in zip(st.columns(2, gap="xsmall"), sides.items(), strict=True):
            side.image(marked_bird(photo, anatomy, comparison.bird, *marks), caption, alt=f"{caption} parts")
        if comparison.photographer:
            st.caption(literal(f"Photo: {comparison.photographer}"))
st.caption(
    f"{len(shown):,} test photos. Only keypoints are annotated; the boxes on the right follow from them by a fixed "
    f"rule. {CREDITS[dataset]}"
)
