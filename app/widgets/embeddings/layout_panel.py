"""Ask for a map with other settings, and watch the job that fits it."""

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.jobs import job_progress, watch_job
from widgets.common.text import literal, reporting_errors
from zslengine.charts.embeddings import Scene
from zslengine.jobs.queue import submit
from zslengine.jobs.state import Job, readable_job
from zslengine.maps.layout_job import LayoutRequest, layout_job_folder
from zslengine.maps.settings import PROJECTIONS, SETTINGS_OF, LayoutSettings

_AWAITED = "awaited-layout"


def layout_menu(scene: Scene) -> None:
    if is_visitor():
        return
    atlas = scene.pair.atlas
    with st.popover("New layout", icon=":material/tune:", key="layout-menu", on_change="rerun"):
        if atlas.digest is None:
            st.info(literal(f"{atlas.run.name} is an older run, and cannot take a new layout. Train it again."))
            return
        chosen = st.segmented_control(
            "Projection", list(PROJECTIONS), default="tsne", required=True, format_func=PROJECTIONS.__getitem__
        )
        with st.form("layout", border=False, width=300):
            for name in SETTINGS_OF[chosen]:
                field = LayoutSettings.model_fields[name]
                step = 0.05 if field.annotation is float else 1
                st.number_input(name, value=field.default, step=step, help=field.description, key=f"layout-{name}")
            st.form_submit_button("Fit layout", type="primary", on_click=_ask, args=(scene, chosen))
        st.caption("It is fitted in the background, and kept in the Layout menu.", width=300)


@reporting_errors()
def _ask(scene: Scene, projection: str) -> None:
    require_owner()
    st.session_state["layout-menu"] = False
    values = {name: st.session_state[f"layout-{name}"] for name in SETTINGS_OF[projection]}
    rounded = {name: round(value, 4) for name, value in values.items()}  # a browser's steps of 0.05 leave a residue
    settings = LayoutSettings.checked(projection, **rounded)
    if settings.key not in scene.pair.atlas.layouts:
        submit(layout_job_folder(), LayoutRequest(run=str(scene.pair.atlas.run.folder), settings=settings))
    st.session_state[_AWAITED] = settings


def watch_layout_job() -> str | None:
    """Show the progress of any job. Once this viewer's has ended, give its layout's key, once."""
    if is_visitor():
        return None
    job = readable_job(layout_job_folder(), LayoutRequest)
    slot = st.empty()  # the explorer after it keeps its place, and so is not mounted again
    if job and job.is_active:
        st.session_state.setdefault(_AWAITED, job.request.settings)
        with slot.container():
            watch_job(layout_job_folder(), LayoutRequest, _progress)
        return None
    if (awaited := st.session_state.pop(_AWAITED, None)) is None:
        return None
    if job and job.request.settings == awaited and job.state in ("failed", "interrupted"):
        slot.error(literal(f"The layout was not fitted. {job.error or 'Its process ended early. Try again.'}"))
    return str(awaited.key)


def _progress(job: Job[LayoutRequest]) -> None:
    job_progress(layout_job_folder(), job, "Cancel layout", prefix=f"{job.request.settings.title}: ")
