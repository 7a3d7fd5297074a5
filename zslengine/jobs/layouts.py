"""The job that fits a new map: a `zsl layout` process, one at a time, with its state on disk."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import write_bytes
from zslengine.core.progress import Progress
from zslengine.jobs.state import START_SECONDS
from zslengine.maps.layouts import layouts_folder
from zslengine.maps.settings import LayoutSettings
from zslengine.store.run import RunFolder


class LayoutJob(BaseModel):
    run: str
    settings: LayoutSettings
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    started: float = Field(default_factory=time.time)
    pid: int | None = None
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    error: str | None = None


def latest_layout_job() -> LayoutJob | None:
    """As it really stands."""
    job = _stored()
    if job and job.state == "running" and not _is_alive(job):
        job = _stored()  # it may have ended properly since the first look
        if job and job.state == "running":
            job.state = "interrupted"
    return job


def start_layout_job(run: RunFolder, settings: LayoutSettings) -> None:
    layouts_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(layouts_folder() / "start.lock"):  # two tabs may press the button at once
        if (latest := latest_layout_job()) and latest.state == "running":
            raise UserError("A layout is being fitted already. Wait for it, or cancel it.")
        _store(LayoutJob(run=run.name, settings=settings))
    values = settings.model_dump(exclude={"projection"}, exclude_defaults=True)
    arguments = [str(run.folder), settings.projection, *(f"--set={key}={value}" for key, value in values.items())]
    with (layouts_folder() / "output.txt").open("wb") as output:
        subprocess.Popen(
            # -P keeps files in the user's current folder from shadowing our imports.
            [sys.executable, "-P", "-m", "zslengine", "layout", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def cancel_layout_job() -> None:
    # A job can be cancelled only once its process has claimed it.
    while (job := latest_layout_job()) and job.state == "running" and job.pid is None:
        time.sleep(0.05)
    if job is None or job.state != "running":
        return
    with suppress(psutil.NoSuchProcess):
        psutil.Process(job.pid).kill()
    with suppress(Timeout), _lock().acquire(timeout=5):  # a command that was waiting may have taken its turn
        _store(job.model_copy(update={"state": "cancelled"}))


@contextmanager
def fitting(run: RunFolder, settings: LayoutSettings, echo: Progress) -> Iterator[Progress]:
    """Wait for this process's turn, report its progress where the app can watch, and record how it ends."""
    layouts_folder().mkdir(parents=True, exist_ok=True)
    with _lock():
        job = LayoutJob(run=run.name, settings=settings, pid=os.getpid())
        _store(job)
        try:
            yield _StoredProgress(job, echo)
            job.state = "done"
        except KeyboardInterrupt:
            job.state = "cancelled"
            raise
        except Exception as error:
            job.state, job.error = "failed", first_line(error)
            raise
        finally:
            _store(job)


class _StoredProgress(Progress):
    def __init__(self, job: LayoutJob, echo: Progress) -> None:
        self._job, self._echo = job, echo

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._echo.advance(stage, done, total)
        self._job.stage, self._job.done, self._job.total = stage, done, total
        _store(self._job)


def _stored() -> LayoutJob | None:
    try:
        return LayoutJob.model_validate_json((layouts_folder() / "job.json").read_bytes())
    except (OSError, ValueError):
        return None  # nothing depends on an old record, so a damaged one must not block a new job


def _store(job: LayoutJob) -> None:
    write_bytes(layouts_folder() / "job.json", job.model_dump_json(indent=1).encode())


def _lock() -> FileLock:
    return FileLock(layouts_folder() / "job.lock")


def _is_alive(job: LayoutJob) -> bool:
    if job.pid is None:
        return time.time() - job.started < START_SECONDS
    # The system frees the lock however the process ends. The wait outlasts another viewer's look at it.
    try:
        with _lock().acquire(timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True
