"""Watch one job, cancel or resume it, and open its result."""

import pandas as pd
import streamlit as st

from widgets.common.access import require_owner
from widgets.common.charts import show_curves
from widgets.common.jobs import job_progress
from widgets.common.predictions import predictions_button
from widgets.common.runs import PCK_HELP, PRECISION_HELP, show_accuracy, show_protocol, show_text_accuracy
from widgets.common.text import literal, percent
from zslengine.analysis.embeddings.pairs import comparable
from zslengine.charts.curves import training_curves
from zslengine.jobs.liveness import this_machine
from zslengine.jobs.log import read_job_log
from zslengine.jobs.placement import parse_slurm_options
from zslengine.jobs.state import Job, read_job
from zslengine.methods.registry import recognises
from zslengine.pipelines.training.launch import resume_detached
from zslengine.store.catalogue import BUILT_IN, can_ground, finished_runs, grounding_runs
from zslengine.store.run import RunFolder

_LOG_BYTES = 3000  # its end; `zsl log` prints it all
_OWN_PAGES = {"aibe": "embeddings", "pzsc": "terms", "detector": "parts", "phrases": "describe"}
_OTHER_FIGURES = (
    ("pck", "PCK", PCK_HELP),
    ("part_precision", "Box precision", PRECISION_HELP),
    ("seen_classifier", "Seen accuracy", "The fine-tuned classifier on test photos of the seen classes."),
    (
        "colour_agreement",
        "Colour agreement",
        "Named part colours that the class's attributes allow, on unseen species.",
    ),
    ("recoloured_followed", "Follows recolouring", "Parts painted another colour that are then given that colour."),
)


def job_panel(run: RunFolder) -> None:
    require_owner()
    job = None if run.is_done else read_job(run)
    # One container whatever the state, so that the curves below keep their place and do not flicker.
    with st.container():
        if job is None or job.state == "done":
            _result(run)
        elif job.is_active:
            _progress(run, job)
        else:
            _stopped(run, job)
    with st.container():
        show_curves(training_curves(run.read_log()))
    if run.is_done:
        _settings(run)
    _log(run)


def _progress(run: RunFolder, job: Job) -> None:
    job_progress(run, job)
    _whereabouts(job)
    if job.error:
        st.warning(literal(job.error), icon=":material/cloud_off:")


def _whereabouts(job: Job) -> None:
    facts = [f"Slurm job {job.slurm.id}"] if job.slurm else []
    if job.device:
        facts.append(f"Device: {job.device}")
    if job.pid and (job.slurm or job.host != this_machine()):
        facts.append(f"Machine: {job.host}")
    if facts:
        st.caption(literal(" · ".join(facts)))


def _stopped(run: RunFolder, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "failed":
            st.error(f"This job failed. {literal(job.error or '')}", icon=":material/error:")
        else:
            cause = f"{literal(job.error)} " if job.error else ""
            st.warning(f"This job was {job.state}. {cause}Resuming reuses the features and checkpoints that it saved.")
        resume = st.button("Resume", icon=":material/resume:")
    _whereabouts(job)
    changes = ""
    if job.slurm:
        changes = st.text_input(
            "Slurm options to change", placeholder="time=4:00:00 mem=32G", key=f"slurm_changes_{run.name}", width=400
        )
    if resume:
        resume_detached(run, slurm=parse_slurm_options(changes.split()))
        st.rerun()


def _log(run: RunFolder) -> None:
    if text := read_job_log(run, _LOG_BYTES):
        with st.expander("Log"):
            st.code(text, language=None, wrap_lines=True)


def _result(run: RunFolder) -> None:
    metrics, method = run.metrics, run.manifest.method
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        if method in ("pzsc", "phrases", "eszsl", "zslns"):
            show_text_accuracy(metrics)
        elif recognises(method):
            show_accuracy(metrics, metrics.get("without_usa"))
        for key, label, explanation in _OTHER_FIGURES:
            if key in metrics:
                st.metric(label, percent(metrics[key]), help=explanation, width="content")
        is_built_in = run.name in BUILT_IN.values()
        if method in _OWN_PAGES:
            _link(_OWN_PAGES[method], {} if is_built_in else {"run": run.name})
        elif recognises(method) and comparable(run, finished_runs("aibe")):
            _link("embeddings", {"run": run.name})
        if can_ground(run):
            _link("photo", {} if run in grounding_runs().values() else {"using": run.name})
        if recognises(method):
            _link("results", {} if is_built_in else {"runs": [run.name, BUILT_IN["aibe"], BUILT_IN["pzsc"]]})
        predictions_button(run)
    if method == "teacher":
        st.success("Its features are ready. Choose AIBE on the left, and this run under *Features*.")
    if "without_usa" in metrics:
        st.caption("With USA; the arrows give the difference from the twin trained without it.")
    show_protocol(run)


def _link(page: str, query: dict[str, str | list[str]]) -> None:
    label = f"Open in {page.capitalize()}"
    st.page_link(f"views/{page}.py", label=label, icon=":material/arrow_forward:", query_params=query or None)


def _settings(run: RunFolder) -> None:
    manifest = run.manifest
    with st.expander("How it was trained"):
        st.json(
            manifest.model_dump(mode="json", include={"settings", "seed", "device", "libraries", "finished"}),
            expanded=2,
        )
        if manifest.validation:
            tried = pd.DataFrame([candidate["settings"] for candidate in manifest.validation])
            tried = tried.loc[:, tried.nunique() > 1]
            tried["Validation accuracy"] = [round(candidate["zsl"], 1) for candidate in manifest.validation]
            st.dataframe(tried, hide_index=True, alt="The settings tried on validation classes")
