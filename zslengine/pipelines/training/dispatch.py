"""Data to run: hand a plan to the training that it names."""

from dataclasses import replace

from zslengine.core.progress import Progress
from zslengine.core.settings import Settings
from zslengine.encoders.device import pick_device
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.state import Job, working_on
from zslengine.methods.aibe.train import train_aibe
from zslengine.methods.detector.fit import train_detector
from zslengine.methods.detector.spec import DetectorSettings
from zslengine.methods.locator.fit import train_locator_run
from zslengine.methods.marks.fit import train_marks
from zslengine.methods.marks.spec import MarksSettings
from zslengine.methods.one_file.fit import train_added
from zslengine.methods.pzsc.train import train_pzsc
from zslengine.methods.teacher.fit import train_teacher
from zslengine.methods.train_baseline import BASELINES, train_baseline
from zslengine.methods.trainer import Trainer
from zslengine.methods.transport.spec import PhrasesSettings
from zslengine.methods.transport.train import train_phrases, train_transport
from zslengine.pipelines.training.planner import Plan
from zslengine.store.catalogue import create_numbered_run, finished_runs
from zslengine.store.run import RunFolder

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


def train(plan: Plan, run: RunFolder, progress: Progress) -> None:
    trainer, settings = Trainer(plan, run, pick_device(plan.request.device), progress), plan.candidates[0]
    if settings.uses_parts and plan.source is None and plan.backbone:
        trainer.plan = replace(plan, source=_detector_for(trainer))
    if isinstance(settings, PhrasesSettings) and settings.mark_weight:
        trainer.marks = _marks_for(trainer)
        if trainer.marks is None:
            trainer.notes.append("No field marks were at hand for these features, so mark_weight had no effect.")
    _TRAININGS.get(plan.request.method, train_added)(trainer)


def _detector_for(trainer: Trainer) -> RunFolder:
    """A detector with default settings for this very data, split and seed: an existing one, or a new run."""
    settings = DetectorSettings()
    wanted = (trainer.data_fingerprint, trainer.plan.backbone, trainer.seed, settings.model_dump())
    for detector in finished_runs("detector"):
        manifest = detector.manifest
        if (manifest.data_fingerprint, manifest.backbone, manifest.seed, manifest.settings) == wanted:
            return detector
    return _train_first(trainer, "detector", settings)


def _marks_for(trainer: Trainer) -> RunFolder | None:
    """Default field marks on the plan's detector, which ties them to its seen classes. Made now, if the data allows."""
    plan, settings = trainer.plan, MarksSettings()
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
        return _train_first(trainer, "marks", settings)
    return None


def _train_first(trainer: Trainer, method: str, settings: Settings) -> RunFolder:
    """A run that this one needs, on the same data."""
    plan = trainer.plan
    request = plan.request.model_copy(update={"method": method, "articles": None, "settings": {}, "preset": "default"})
    notes = [*plan.data().notes, *plan.split.notes]
    needed, job = create_numbered_run(f"{method}-{plan.split.name}"), Job(request=request, state="running")
    with working_on(needed, job):
        progress = JobProgress(needed, job, echo=trainer.progress)
        train(replace(plan, request=request, candidates=[settings], descriptions=None, notes=notes), needed, progress)
    return needed
