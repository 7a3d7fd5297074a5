"""Hand jobs to this machine's queue or to Slurm, and take them back. See docs/reference/jobs.md."""

import os
import shutil
import subprocess
import sys
import uuid

from zslengine.core.errors import UserError
from zslengine.core.files import digest_values
from zslengine.core.workspace import workspace
from zslengine.jobs import slurm
from zslengine.jobs.folders import Folder
from zslengine.jobs.liveness import is_held, queue_folder, queue_lock, remove_lock, this_machine
from zslengine.jobs.log import note
from zslengine.jobs.processes import MARK, PYTHON, end_processes, start_detached
from zslengine.jobs.request import AnyRequest, JobRequest
from zslengine.jobs.state import (
    Job,
    all_active_jobs,
    read_job,
    readable_job,
    record_end,
    reserve_room,
    stored_jobs,
    write_job,
)


def submit(folder: Folder, request: JobRequest) -> None:
    job = Job(request=request)
    if request.slurm is not None:
        reserve_room(folder)
        job.slurm = slurm.submit(folder, request)
        note(folder, f"Submitted to Slurm as job {job.slurm.id}")
        write_job(folder, job)
        return
    with queue_lock():
        if (earlier := readable_job(folder, AnyRequest)) and (earlier.is_active or folder.is_done):
            raise UserError(request.busy.format(name=folder.name, state=earlier.state))
        reserve_room(folder)
        note(folder, "Queued")
        job.dispatcher = _dispatcher_for(request)
        write_job(folder, job)


def cancel(folder: Folder) -> bool:
    """End all the job's processes, and so any run nested in it or that it is nested in. False if it had ended."""
    job = read_job(folder, AnyRequest)
    if job is None or not job.is_active:
        return False
    if job.slurm:
        slurm.cancel(folder, job.slurm)
        return True
    if job.host != this_machine():
        raise UserError(f"{folder.name} is {job.state} on the machine {job.host}. Cancel it there.")
    with queue_lock():
        ending = all_active_jobs(lambda other: other.attempt == job.attempt)
        # A process id is the job's only for as long as the job's lock is held.
        leaders = (other.pid for its, other in ending if other.pid and is_held(its.folder / "job.lock", patience=0.2))
        end_processes(job.attempt, next(leaders, None))
        for its, other in ending:
            if not its.is_done:
                note(its, "Cancelled")
                record_end(its, other, "cancelled")
    return bool(ending)


def clear_attempt(job: Job) -> None:
    """Before a job goes on: end its stray processes, and drop the unfinished runs that it will begin again."""
    end_processes(job.attempt)
    if not job.nested:
        for folder, _ in stored_jobs(lambda other: other.nested and other.attempt == job.attempt):
            shutil.rmtree(folder.folder, ignore_errors=True)


def _dispatcher_for(request: JobRequest) -> str:
    """Jobs inherit a dispatcher's environment, so it serves only those submitted with the same."""
    environment = {key: value for key, value in os.environ.items() if key != MARK} | {"ZSL_HOME": str(workspace())}
    key = digest_values(sys.executable, environment, request.scheduled, request.device, request.processes)[:16]
    for lock in queue_folder().glob(f"{key}-*.lock"):
        if is_held(lock, patience=0.02):
            return lock.name
        remove_lock(lock)
    # A new name, so that the jobs of a dispatcher that died stay interrupted until they are resumed.
    name, messages = f"{key}-{uuid.uuid4().hex[:16]}.lock", queue_folder() / "output.txt"
    dispatcher = start_detached([*PYTHON, "zslengine.jobs.dispatcher", name], messages, environment, subprocess.PIPE)
    assert dispatcher.stdout
    with dispatcher.stdout as answer:
        if not answer.readline():
            raise UserError(f"The queue did not start. {messages} may say why.")
    return name
