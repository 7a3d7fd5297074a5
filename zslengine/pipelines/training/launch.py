"""Start training: here, in the queue or on Slurm. Torch is imported only once the run is listed."""

import os
import shutil
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from zslengine.core.errors import UserError
from zslengine.core.failures import explain, explaining
from zslengine.core.progress import SILENT, Progress
from zslengine.jobs.devices import allocations_for
from zslengine.jobs.liveness import queue_lock
from zslengine.jobs.log import note
from zslengine.jobs.placement import check_placement
from zslengine.jobs.processes import MARK
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.queue import clear_attempt, submit
from zslengine.jobs.request import Request
from zslengine.jobs.scheduling import Allocation, take, take_at_once, wait_for_device
from zslengine.jobs.state import Job, read_job, stored_job, working_on
from zslengine.methods.plan import Plan
from zslengine.pipelines.training.planner import make_plan
from zslengine.store.catalogue import create_numbered_run, create_run
from zslengine.store.run import RunFolder

# A node may start a job before the submitter's record of it has crossed the network.
SECONDS_FOR_THE_RECORD = 120


def train_here(request: Request, name: str | None, echo: Progress) -> RunFolder:
    if request.slurm is not None:
        raise UserError("A Slurm job cannot run in this process. Submit it, or leave out its Slurm options.")
    with _new_run(request, name, echo) as (plan, run, request):
        _in_the_foreground(plan, run, request, echo)
    return run


def train_detached(request: Request, name: str | None, checking: Progress = SILENT) -> RunFolder:
    with _new_run(request, name, checking) as (_, run, request):
        submit(run, request)
    return run


def resume_here(run: RunFolder, echo: Progress, device: str | None = None) -> None:
    plan = _plan_again(run, device, checking=echo)
    _in_the_foreground(plan, run, plan.request.model_copy(update={"slurm": None}), echo)


def resume_detached(run: RunFolder, device: str | None = None, slurm: dict[str, str] | None = None) -> None:
    """Where it ran before. Slurm options are added to any that it had."""
    with explaining():
        submit(run, _plan_again(run, device, slurm).request)


def work(run: RunFolder) -> None:
    """The life of a queued or Slurm job's own process, whose output is the job's log."""
    with ExitStack() as claim:
        if attempt := os.environ.get(MARK):
            with queue_lock():  # or it might be cancelled between the look and the claim
                job = stored_job(run)
                if (job.attempt, job.state) != (attempt, "queued"):
                    return
                claim.enter_context(working_on(run, job))
        else:
            job = _submitted_to_slurm(run)
            if run.is_done:
                return
            clear_attempt(job)  # Slurm starts a job again if its node fails
            job.state = "running"
            claim.enter_context(working_on(run, job))
        progress = JobProgress(run, job)
        progress.advance("Looking for a device")
        allocations = allocations_for(job.request)
        allocation = take(run, job, allocations[0]) if job.slurm else wait_for_device(run, job, allocations)
        progress.advance("Checking the inputs")
        _train(make_plan(job.request, progress), run, allocation, progress)


@contextmanager
def _new_run(request: Request, name: str | None, checking: Progress) -> Iterator[tuple[Plan, RunFolder, Request]]:
    """Bad input, or a job that cannot even be recorded, leaves no run behind."""
    check_placement(request)
    plan = make_plan(request, checking)
    with explaining():
        run = create_numbered_run(f"{request.method}-{plan.split.name}") if name is None else create_run(name)
    try:
        with explaining():
            yield plan, run, request.model_copy(update={"split": plan.split.name})
    finally:
        if not (run.folder / "job.json").exists():
            shutil.rmtree(run.folder, ignore_errors=True)


def _plan_again(
    run: RunFolder, device: str | None, slurm: dict[str, str] | None = None, checking: Progress = SILENT
) -> Plan:
    """Cached features and a Mean Teacher's checkpoint carry over. The quicker steps start afresh."""
    job = read_job(run)
    if job is None or job.state not in ("interrupted", "cancelled", "failed"):
        raise UserError(f"{run.name} is not interrupted, cancelled or failed. `zsl runs` shows its state.")
    request = job.request.model_copy(update={"device": device or job.request.device})
    if slurm:
        request.slurm = (request.slurm or {}) | slurm
    check_placement(request)
    plan = make_plan(request, checking)
    clear_attempt(job)
    return plan


def _submitted_to_slurm(run: RunFolder) -> Job:
    number, deadline = os.environ.get("SLURM_JOB_ID"), time.monotonic() + SECONDS_FOR_THE_RECORD
    while number and time.monotonic() < deadline:
        with suppress(UserError):
            if (job := stored_job(run)).slurm and job.slurm.id == number:
                return job
        time.sleep(0.5)
    raise UserError(f"{run.name} is not waiting for this process. Use `zsl train` or `zsl resume`.")


def _in_the_foreground(plan: Plan, run: RunFolder, request: Request, echo: Progress) -> None:
    job = Job(request=request, state="running")
    with working_on(run, job):
        try:
            progress = JobProgress(run, job, echo)
            progress.advance("Looking for a device")
            _train(plan, run, take_at_once(run, job, allocations_for(request)), progress)
        except Exception as error:
            note(run, explain(error) or traceback.format_exc())
            raise


def _train(plan: Plan, run: RunFolder, allocation: Allocation, progress: Progress) -> None:
    if run.is_done:  # resumed twice at once
        return
    run.clear_unfinished()
    note(run, f"Running on {allocation.title}")
    progress.advance("Loading PyTorch")
    from zslengine.methods.trainer import train

    train(replace(plan, request=plan.request.model_copy(update={"device": allocation.device})), run, progress)
    note(run, "Done")
