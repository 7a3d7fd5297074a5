"""Rename and delete the workspace's runs."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from zslengine.core.errors import UserError, some
from zslengine.core.workspace import workspace
from zslengine.jobs.liveness import is_held
from zslengine.jobs.request import Request
from zslengine.jobs.state import readable_job, write_job
from zslengine.manage.dependencies import dependants, jobs_using
from zslengine.maps.layout_job import active_layout_job
from zslengine.store.catalogue import check_free, is_built_in, names_lock, runs_folder
from zslengine.store.renames import forget_names, record_rename
from zslengine.store.run import RunFolder

# A job's process records its end a moment after its run is whole.
SECONDS_TO_LET_GO = 5


def rename_run(run: RunFolder, name: str) -> RunFolder:
    """Finished runs know each other by content, so only stopped jobs have to hear of the new name."""
    run = _idle(run, "renamed")
    with names_lock():
        check_free(name, but_for=run)
        users = jobs_using(run)
        if busy := [other.name for other, job in users if job.is_active]:
            raise UserError(f"{run.name} is in use by {some(busy)}. Wait for that, or cancel it.")
        renamed = RunFolder(run.folder.rename(runs_folder() / name))
        record_rename(run.name, name)
    for other, job in users:
        job.request = job.request.model_copy(update={"features": str(renamed.folder)})
        write_job(other, job)
    return renamed


def check_deletable(runs: Sequence[RunFolder]) -> list[RunFolder]:
    """Runs that need each other may go together."""
    leaving = list(dict.fromkeys(_idle(run, "deleted") for run in runs))
    for run in leaving:
        users = [*dependants(run, leaving), *(other for other, _ in jobs_using(run) if other not in leaving)]
        if users:
            needing = some(user.name for user in users)
            raise UserError(f"{run.name} is needed by {needing}. Delete what needs it first, or keep it.")
    return leaving


def delete_runs(runs: Sequence[RunFolder]) -> None:
    """Each run leaves the list in one step, so a crash leaves no half of one. A link goes, and its target stays."""
    with staging() as leaving:
        for run in check_deletable(runs):
            run.folder.rename(leaving / run.name)
    forget_names([run.name for run in runs])


@contextmanager
def staging() -> Iterator[Path]:
    """An empty folder on the runs' own disk, and out of their list. Whatever a crash left in it goes."""
    folder = runs_folder() / ".staging"
    runs_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(workspace() / "staging.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "runs").mkdir(parents=True)
        try:
            yield folder / "runs"
        finally:
            shutil.rmtree(folder)


def _idle(run: RunFolder, done_to_it: str) -> RunFolder:
    """The run as the workspace lists it, if it is the user's own and nothing is working on it."""
    if is_built_in(run):
        raise UserError(f"{run.name} is built in, and cannot be {done_to_it}. Choose one of your own runs.")
    if run.folder.parent.resolve() != runs_folder().resolve() or not run.folder.is_dir():
        raise UserError(f"{run.folder} is not a run in the workspace. `zsl runs` lists those.")
    job = readable_job(run, Request)  # a damaged run can be deleted
    if (job and job.is_active) or is_held(run.folder / "job.lock", patience=SECONDS_TO_LET_GO):
        raise UserError(f"{run.name} has a queued or running job. Wait for it, or cancel it.")
    if (layout := active_layout_job()) and Path(layout.request.run).name == run.name:
        raise UserError(f"A layout of {run.name} is being fitted. Wait for it, or cancel it.")
    return RunFolder(runs_folder() / run.name)
