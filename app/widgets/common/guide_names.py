"""Get a guide's names ready: ask before its image-and-text model is downloaded, and show the job."""

import streamlit as st

from widgets.common.access import is_visitor
from widgets.common.guides import prepared
from widgets.common.jobs import job_progress, watch_job
from widgets.common.text import literal
from zslengine.core.errors import UserError
from zslengine.encoders.image_text_files import DEFAULT_MODEL, download_size, is_on_disk
from zslengine.jobs.state import STOPPED, readable_job
from zslengine.pipelines.guide_jobs import GuideJobRequest, guide_job_folder, start_preparing
from zslengine.store.guides.guide import FieldGuide

DEFAULT_MEGABYTES = 813


def offer_names(guide: FieldGuide) -> None:
    """Draws nothing once the names are in use. With the model on disk, encoding them starts unasked."""
    if not (guide.model and guide.species) or ((namer := prepared(guide)) and namer.uses_names):
        return
    if is_visitor():
        st.caption("The species' names are not used, since the owner of this app has not had them encoded.")
        return
    folder, at_hand = guide_job_folder(guide.name), is_on_disk(guide.model)
    job = readable_job(folder, GuideJobRequest)
    stopped = job is not None and job.state in STOPPED
    if not (job and job.is_active):
        if stopped or not at_hand:
            if job and job.error:
                st.error(literal(job.error), icon=":material/error:")
            if not _asked(guide.model, at_hand):
                return
        start_preparing(GuideJobRequest(guide=guide.name))
        st.rerun()
    watch_job(folder, GuideJobRequest, lambda job: job_progress(folder, job, key="cancel-names"))


def _asked(model: str, at_hand: bool) -> bool:
    if at_hand:
        return st.button("Encode the names", icon=":material/play_arrow:")
    title, size = ("SigLIP", f"{DEFAULT_MEGABYTES} MB") if model == DEFAULT_MODEL else (model, _size(model))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            literal(f"The species' names are not used yet. They need {title}, from Hugging Face."), width="content"
        )
        return st.button(literal(f"Download {title} ({size})"), icon=":material/download:")


@st.cache_data(ttl=600, show_spinner=False)
def _size(model: str) -> str:
    try:
        return f"{download_size(model) / 1e6:,.0f} MB"
    except UserError:  # the job will say why
        return "size unknown"
