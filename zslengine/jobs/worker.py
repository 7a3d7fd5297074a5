"""Carry out a job in this process: claim it, find it a device, and do its work."""

import os
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TypeVar

from zslengine.core.errors import UserError
from zslengine.core.failures import explain
from zslengine.core.progress import Progress
from zslengine.jobs.devices import allocations_for
from zslengine.jobs.folders import Folder
from zslengine.jobs.liveness import queue_lock
from zslengine.jobs.log import note
from zslengine.jobs.processes import MARK
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.queue import clear_attempt
from zslengine.jobs.request import R
from zslengine.jobs.scheduling import Allocation, take_at_once, wait_for_device
from zslengine.jobs.state import Job, stored_job, working_on

T = TypeVar("T")
Work = Callable[[R, JobProgress], T]  # its request names the device that the job was given

# A node may start a job before the submitter's record of it has crossed the network.
SECONDS_FOR_THE_RECORD = 120


def work_here(folder: Folder, request: R, work: Work[R, T], echo: Progress) -> T:
    """In the foreground, where a job does not wait for a device."""
    job = Job(request=request, state="running")
    with working_on(folder, job):
        try:
            return _carry_out(work, JobProgress(folder, job, echo), take_at_once)
        except Exception as error:
            note(folder, explain(error) or traceback.format_exc())
            raise


def work_submitted(folder: Folder, kind: type[R], work: Work[R, T]) -> None:
    """The life of a queued or Slurm job's own process, whose output is the job's log."""
    with ExitStack() as claim:
        if attempt := os.environ.get(MARK):
            with queue_lock():  # or it might be cancelled between the look and the claim
                job = stored_job(folder, kind)
                if (job.attempt, job.state) != (attempt, "queued"):
                    return
                job.state = "queued" if job.scheduled else "running"
                claim.enter_context(working_on(folder, job))
        else:
            job = _submitted_to_slurm(folder, kind)
            if folder.is_done:
                return
            clear_attempt(job)  # Slurm starts a job again if its node fails
            job.state = "running"
            claim.enter_context(working_on(folder, job))
        _carry_out(work, JobProgress(folder, job), wait_for_device)


def _carry_out(
    work: Work[R, T], progress: JobProgress, schedule: Callable[[Folder, Job, list[Allocation]], Allocation]
) -> T:
    folder, request = progress.folder, progress.job.request
    if request.scheduled:
        progress.advance("Looking for a device")
        allocation = schedule(folder, progress.job, allocations_for(request))
        note(folder, f"Running on {allocation.title}")
        request = request.model_copy(update={"device": allocation.device})
    result = work(request, progress)
    note(folder, "Done")
    return result


def _submitted_to_slurm(folder: Folder, kind: type[R]) -> Job[R]:
    number, deadline = os.environ.get("SLURM_JOB_ID"), time.monotonic() + SECONDS_FOR_THE_RECORD
    while number and time.monotonic() < deadline:
        with suppress(UserError):
            if (job := stored_job(folder, kind)).slurm and job.slurm.id == number:
                return job
        time.sleep(0.5)
    raise UserError(f"{folder.name} is not waiting for this process. Use `zsl train` or `zsl resume`.")
