"""Data to run: hand a plan to the training that it names."""

from dataclasses import replace

from zslengine.core.progress import Progress
from zslengine.core.settings.detectors import DetectorSettings
from zslengine.pipelines.plan import Plan
from zslengine.pipelines.stage import Stage
from zslengine.pipelines.train_aibe import train_aibe
from zslengine.pipelines.train_baseline import BASELINES, train_baseline
from zslengine.pipelines.train_detector import train_detector
from zslengine.pipelines.train_locator import train_locator_run
from zslengine.pipelines.train_marks import train_marks
from zslengine.pipelines.train_pzsc import train_pzsc
from zslengine.pipelines.train_teacher import train_teacher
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
    **dict.fromkeys(BASELINES, train_baseline),
}


def train(plan: Plan, run: Run, progress: Progress) -> None:
    stage = Stage(plan, run, pick_device(plan.request.device), progress)
    if plan.candidates[0].uses_parts and plan.source is None and plan.backbone:
        stage.plan = replace(plan, source=_detector_for(stage))
    _TRAININGS[plan.request.method](stage)


def _detector_for(stage: Stage) -> Run:
    """A detector with default settings for this very data, split and seed: an existing one, or a new run."""
    plan, settings = stage.plan, DetectorSettings()
    wanted = (stage.data_fingerprint, plan.backbone, stage.seed, settings.model_dump())
    for detector in finished_runs("detector"):
        manifest = detector.manifest
        if (manifest.data_fingerprint, manifest.backbone, manifest.seed, manifest.settings) == wanted:
            return detector

    request = plan.request.model_copy(
        update={"method": "detector", "articles": None, "settings": {}, "preset": "default"}
    )
    notes = [*plan.data().notes, *plan.split.notes]
    detector, job = create_numbered_run(f"detector-{plan.split.name}"), Job(request=request, state="running")
    with working_on(detector, job):
        progress = JobProgress(detector, job, echo=stage.progress)
        train(replace(plan, request=request, candidates=[settings], descriptions=None, notes=notes), detector, progress)
    return detector
