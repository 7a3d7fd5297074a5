"""Sort a folder as a job, watch it, and take its results away."""

import codecs
import os
from functools import partial
from pathlib import Path

import streamlit as st

from widgets.common.access import is_visitor, require_owner
from widgets.common.guide_names import has_model_on_disk, is_busy, names_button
from widgets.common.guides import note_missing
from widgets.common.jobs import job_progress, watch_job
from widgets.common.sorts import sorted_folder
from widgets.common.text import literal, reporting_errors
from widgets.guides.review import review_grid
from zslengine.core.errors import UserError
from zslengine.guides.evidence import kinds_to_use
from zslengine.guides.fusion import KINDS
from zslengine.guides.ranking import NAMED_FROM, NOT_LISTED_FROM
from zslengine.jobs.state import STOPPED, Job, readable_job
from zslengine.pipelines.grounding.result import WEB_TRAINED
from zslengine.pipelines.guide_jobs import SortJobRequest, forget_sort, sort_job_folder, sorts_of, start_sorting
from zslengine.pipelines.sorting.exports import megadetector_json, sort_csv
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, printable
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.guides.sorts import SortRequest, stored_sorts

_MEANINGS = {
    "named": f"The likeliest species has a probability of at least {NAMED_FROM:.0%}.",
    "doubtful": "Neither named nor not listed.",
    "not listed": f"None of the guide's species, with a probability of at least {NOT_LISTED_FROM:.0%}.",
    "no bird": "No bird was found.",
    "unreadable": "The file is damaged, or is no photo.",
}


def sort_panel(guide: FieldGuide) -> None:
    if is_visitor():
        st.info("Sorting is closed to visitors, since it reads the server's folders. Use the Photo page instead.")
        return
    if not guide.species:
        st.info("This guide has no species yet. Add some under **Species**.")
        return
    note_missing("folder", sorts := sorts_of(guide.name), "sorted folder")
    with st.container(), reporting_errors():
        if not sorts and guide.model and guide.species and not has_model_on_disk(guide) and not is_busy(guide):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("The species' names, which are the best evidence, need a model.", width="content")
                names_button(guide)
        if not sorts:
            _request_form(guide)
    if not sorts:
        return
    if (wanted := st.session_state.pop("next_sort", None)) in sorts:
        st.session_state["folder"] = wanted
    bar = st.container(horizontal=True, vertical_alignment="center")
    name = bar.selectbox(
        "Sorted folder", sorts, key="folder", bind="query-params", label_visibility="collapsed", width=260
    )
    if bar.button("Another folder", icon=":material/create_new_folder:"):
        _another_folder(guide)
    job = readable_job(sort_job_folder(name), SortJobRequest)
    if job and job.is_active:
        watch_job(sort_job_folder(name), SortJobRequest, _progress)
        return
    with st.container(), reporting_errors():
        _manage(bar.menu_button("This folder", ["Sort again", "Forget the sort"]), guide, sorts[name])
        if job and job.state in STOPPED:
            _stopped(guide, job)
    if name in stored_sorts():
        folder = sorted_folder(name)
        with bar:
            _ways_out(folder)
        _summary(folder)
        review_grid(folder)


@st.dialog("Sort another folder", width="medium")
@reporting_errors()
def _another_folder(guide: FieldGuide) -> None:
    _request_form(guide)


def _request_form(guide: FieldGuide) -> None:
    kinds = [kind for kind in kinds_to_use(guide) if kind != "names" or has_model_on_disk(guide)]
    if not kinds:
        st.info("There is nothing to sort by yet. Download the model for the names, or add descriptions or photos.")
        return
    with st.form(f"sort-{guide.name}", border=False, width=720):
        typed = st.text_input("Folder of photos", placeholder="/path/to/photos")
        st.caption("A folder on this machine, with its subfolders. The photos are only read, never moved or changed.")
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            use = st.pills("Evidence", kinds, selection_mode="multi", default=kinds, format_func=str.capitalize)
            explanation = "Photos that look alike pool their evidence. Turn it off for bursts of one bird."
            together = st.toggle("The photos help each other", True, help=explanation)
        if not st.form_submit_button("Sort the folder", type="primary"):
            return
    if not (typed := typed.strip().strip("\"'")):  # file managers copy paths with quotes
        raise UserError("There is no folder yet. Give the path of one that holds photos.")
    if not use:
        raise UserError("No evidence is chosen. Choose at least one kind.")
    # Path.expanduser would raise for a user who does not exist.
    folder = Path(os.path.abspath(os.path.expanduser(typed)))  # noqa: PTH100, PTH111
    # A kind that the guide gains later counts too, as the photos of corrections must.
    allowed = None if set(use) == set(kinds) else [kind for kind in KINDS if kind in use or kind not in kinds]
    _start(guide, SortRequest(folder=folder, guide=guide.name, use=allowed, alone=not together))


def _start(guide: FieldGuide, sort: SortRequest) -> None:
    require_owner()
    if guide.model and not has_model_on_disk(guide):  # the job would download it unasked
        sort = sort.model_copy(update={"use": [kind for kind in sort.use or KINDS if kind != "names"]})
    sort = sort.model_copy(update={"folder": sort.folder.resolve()})
    start_sorting(sort)
    st.session_state["next_sort"] = sort.name
    st.rerun()


def _progress(job: Job[SortJobRequest]) -> None:
    job_progress(sort_job_folder(job.request.sort.name), job, key="cancel-sort")
    st.caption(literal(f"Sorting {printable(job.request.sort.folder)}. It goes on if you leave this page."))


def _stopped(guide: FieldGuide, job: Job[SortJobRequest]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "failed":
            st.error(literal(f"The sort failed. {job.error}"), icon=":material/error:")
        else:
            st.warning(f"The sort was {job.state}. Resuming reads only the photos that are left.")
        resume = st.button("Resume", icon=":material/resume:")
    if resume:
        _start(guide, job.request.sort)


def _manage(choice: str | None, guide: FieldGuide, sort: SortRequest) -> None:
    if choice == "Sort again":
        _start(guide, sort)
    elif choice:
        forget_sort(sort.name)
        st.session_state["guide_message"] = "The sort is forgotten. Your photos and corrections stay."
        st.rerun()


def _ways_out(folder: SortedFolder) -> None:
    st.space("stretch")
    query = {"sort": folder.name}
    st.page_link("views/embeddings.py", label="Open in Embeddings", icon=":material/scatter_plot:", query_params=query)
    for label, make, suffix, mime in (
        ("CSV", lambda: codecs.BOM_UTF8 + sort_csv(folder), "csv", "text/csv"),  # the mark tells Excel the encoding
        ("MegaDetector", partial(megadetector_json, folder), "json", "application/json"),
    ):
        st.download_button(label, make, f"{folder.name}.{suffix}", mime, on_click="ignore", icon=":material/download:")


def _summary(folder: SortedFolder) -> None:
    with st.container(horizontal=True, key="sort-counts"):
        for status, count in folder.counts.items():
            st.metric(status.capitalize(), f"{count:,}", help=_MEANINGS[status], width=105)
    how = "each photo alone" if folder.request.alone else "the photos helping each other"
    facts = [f"{printable(folder.request.folder)}, by {', '.join(folder.namer.kinds)}, with {how}.", *folder.notes]
    st.caption(literal(printable(" ".join([*facts, *[WEB_TRAINED] * folder.namer.uses_names]))))
