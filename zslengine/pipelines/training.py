"""Data to run: hand a plan to the training that it names."""

from dataclasses import replace

from zslengine.core.progress import Progress
from zslengine.core.settings.base import Settings
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.core.settings.marks import MarksSettings
from zslengine.core.settings.transport import PhrasesSettings
from zslengine.pipelines.plan import Plan
from zslengine.pipelines.stage import Stage
from zslengine.pipelines.train_added import train_added
from zslengine.pipelines.train_aibe import train_aibe
from zslengine.pipelines.train_baseline import BASELINES, train_baseline
from zslengine.pipelines.train_detector import train_detector
from zslengine.pipelines.train_locator import train_locator_run
from zslengine.pipelines.train_marks import train_marks
from zslengine.pipelines.train_pzsc import train_pzsc
from zslengine.pipelines.train_teacher import train_teacher
from zslengine.pipelines.train_transport import train_phrases, train_transport
from zslengine.runs.catalogue import create_numbered_run, finished_runs
from zslengine.runs.jobs import Job, working_on
from zslengine.runs.reporting import JobProgress
from zslengine.runs.run import Run
from zslengine.vision.device import pick_device

_TRAININGS = {
    "aibe": train_aibe,
    "teacher": train_teacher,
    "pzsc": train_pzsc,
    "detector": train_detector,
    "locator": train_locator_run,
    "marks": train_marks,
    "transport": train_transport,
    "phrases": train_phrases,
    **dict.fromkeys(BASELINES, train_baseline),
}


def train(plan: Plan, run: Run, progress: Progress) -> None:
    stage, settings = Stage(plan, run, pick_device(plan.request.device), progress), plan.candidates[0]
    if settings.uses_parts and plan.source is None and plan.backbone:
        stage.plan = replace(plan, source=_detector_for(stage))
    if isinstance(settings, PhrasesSettings) and settings.mark_weight:
        stage.marks = _marks_for(stage)
        if stage.marks is None:
            stage.notes.append("No field marks were at hand for these features, so mark_weight had no effect.")
    _TRAININGS.get(plan.request.method, train_added)(stage)


def _detector_for(stage: Stage) -> Run:
    """A detector with default settings for this very data, split and seed: an existing one, or a new run."""
    settings = DetectorSettings()
    wanted = (stage.data_fingerprint, stage.plan.backbone, stage.seed, settings.model_dump())
    for detector in finished_runs("detector"):
        manifest = detector.manifest
        if (manifest.data_fingerprint, manifest.backbone, manifest.seed, manifest.settings) == wanted:
            return detector
    return _train_first(stage, "detector", settings)


def _marks_for(stage: Stage) -> Run | None:
    """Default field marks on the plan's detector, which ties them to its seen classes. Made now, if the data allows."""
    plan, settings = stage.plan, MarksSettings()
    if plan.source is None or not plan.candidates[0].uses_parts:
        return None
    for marks in finished_runs("marks"):
        if (marks.manifest.built_on, marks.manifest.settings) == (
            plan.source.manifest.content_hash,
            settings.model_dump(),
        ):
            return marks
    data = plan.dataset
    if data and data.name == "CUB" and data.images and data.attributes is not None and data.paths == plan.split.paths:
        return _train_first(stage, "marks", settings)
    return None


def _train_first(stage: Stage, method: str, settings: Settings) -> Run:
    """A run that this one needs, on the same data."""
    plan = stage.plan
    request = plan.request.model_copy(update={"method": method, "articles": None, "settings": {}, "preset": "default"})
    notes = [*plan.data().notes, *plan.split.notes]
    needed, job = create_numbered_run(f"{method}-{plan.split.name}"), Job(request=request, state="running")
    with working_on(needed, job):
        progress = JobProgress(needed, job, echo=stage.progress)
        train(replace(plan, request=request, candidates=[settings], descriptions=None, notes=notes), needed, progress)
    return needed
