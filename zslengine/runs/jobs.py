"""The state of the job that fills a run. It lives on disk, so it outlasts the browser and the server."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from zslengine.core.errors import UserError, first_line
from zslengine.runs.catalogue import all_runs
from zslengine.runs.request import Request
from zslengine.runs.run import Run

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
ACTIVE: tuple[State, ...] = ("queued", "running")
# How long a new job's process may take to start before it counts as dead.
START_SECONDS = 30


class Job(BaseModel):
    request: Request
    state: State = "queued"
    created: float = Field(default_factory=time.time)
    pid: int | None = None
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


def read_job(run: Run) -> Job | None:
    """The job as it really stands. Built-in and copied runs may have none."""
    if not (run.folder / "job.json").exists():
        return None
    job = _stored_job(run)
    if job.state in ACTIVE and not _is_alive(run, job):
        job = _stored_job(run)  # it may have ended properly since the first look
        if job.state in ACTIVE:
            job.state = "interrupted"
    if run.is_done:
        job.state = "done"
    return job


def write_job(run: Run, job: Job) -> None:
    run.write_json("job", job.model_dump(mode="json"))


def active_jobs() -> list[tuple[Run, Job]]:
    active = []
    for run in all_runs():
        with suppress(UserError):  # a damaged run must not block the others
            if not run.is_done and (job := read_job(run)) and job.state in ACTIVE:
                active.append((run, job))
    return active


def newest_first() -> list[Run]:
    """Every run, by when its job was asked for. Those with no job, such as the built-in ones, come last."""

    def created(run: Run) -> float:
        try:
            return _stored_job(run).created
        except UserError:
            return 0

    return sorted(all_runs(), key=created, reverse=True)


@contextmanager
def working_on(run: Run, job: Job) -> Iterator[None]:
    """Claim the job for this process, and record how it ends."""
    with _lock(run):
        job.pid = os.getpid()
        write_job(run, job)
        try:
            yield
            job.state = "done"
        except KeyboardInterrupt:
            job.state = "cancelled"
            raise
        except Exception as error:
            job.state, job.error = "failed", first_line(error)
            raise
        finally:
            write_job(run, job)


def cancel(run: Run) -> bool:
    """End the job's process, and with it any detector run that it had started. False if there was none."""
    job = read_job(run)
    if job is None or job.state not in ACTIVE or job.pid is None:
        return False
    ending = [(other, state) for other, state in active_jobs() if state.pid == job.pid]
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(job.pid)
        # Files appear atomically, so there is nothing for the job to tidy up first.
        for process in [*worker.children(recursive=True), worker]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    for other, state in ending:
        with _lock(other):
            write_job(other, state.model_copy(update={"state": "cancelled"}))
    return True


def _stored_job(run: Run) -> Job:
    try:
        return Job.model_validate(run.read_json("job"))
    except ValueError as error:
        raise run.damaged("job.json", error) from error


def _lock(run: Run) -> FileLock:
    return FileLock(run.folder / "job.lock")


def _is_alive(run: Run, job: Job) -> bool:
    if job.pid is None:
        return time.time() - job.created < START_SECONDS
    # The system frees the lock however the process ends, where a process id may be used again.
    try:
        with _lock(run).acquire(timeout=0):
            return False
    except Timeout:
        return True
