"""The state of the job that fills a run. It lives on disk, so it outlasts the browser and the server."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from zslengine.core.errors import UserError, first_line
from zslengine.core.failures import explain, explaining
from zslengine.core.files import write_bytes
from zslengine.jobs import slurm
from zslengine.jobs.liveness import has_heartbeat, heartbeat, is_held, queue_folder, this_machine
from zslengine.jobs.processes import end_processes, marking_children
from zslengine.jobs.request import Request
from zslengine.jobs.slurm import Submission
from zslengine.store.catalogue import all_runs
from zslengine.store.run import RunFolder

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
ACTIVE: tuple[State, ...] = ("queued", "running")
# How long a new process may take to start before it counts as dead.
START_SECONDS = 30

_SPARE_BYTES = 16_384
_LONGEST_ERROR = 1000
_SLURM_ENDS: dict[str, tuple[State, str | None]] = {
    "CANCELLED": ("cancelled", None),
    "TIMEOUT": ("interrupted", "It reached Slurm's time limit. Resume it with a longer one: --slurm-option time=..."),
    "OUT_OF_MEMORY": ("failed", "It used more memory than Slurm gave it. Resume it with more: --slurm-option mem=..."),
    "NODE_FAIL": ("interrupted", "Its Slurm node failed."),
    "BOOT_FAIL": ("interrupted", "Its Slurm node did not boot."),
    "PREEMPTED": ("interrupted", "Slurm gave its node to another job."),
    "DEADLINE": ("interrupted", "Slurm could not run it before its deadline."),
    slurm.FORGOTTEN: ("interrupted", "Slurm no longer lists it, and it recorded no end. Its log may say why."),
}


class Job(BaseModel):
    request: Request
    state: State = "queued"
    created: float = Field(default_factory=time.time)
    attempt: str = Field(default_factory=lambda: uuid.uuid4().hex)  # new at each resume, and shared with nested jobs
    nested: bool = False  # another job started it, in its own process, because it needs the run
    host: str = Field(default_factory=this_machine)
    pid: int | None = None
    dispatcher: str | None = None  # the lock of the process that will start it
    slurm: Submission | None = None
    wants: list[str] = []  # the devices that would do
    holds: list[str] = []  # and those that it has taken
    device: str = ""  # the same, for people
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


_outer_job: ContextVar[Job | None] = ContextVar("outer_job", default=None)


def read_job(run: RunFolder) -> Job | None:
    """The job as it really stands. Built-in and copied runs may have none."""
    if not (run.folder / "job.json").exists():
        return None
    job = stored_job(run)
    if job.state in ACTIVE and not run.is_done:
        if job.slurm:
            job = _as_slurm_sees_it(run, job, job.slurm)
        elif not _is_alive(run, job):
            # It may have ended properly, or got its process, since the first look.
            job, earlier = stored_job(run), job
            if job.state in ACTIVE and (job.attempt, job.pid) == (earlier.attempt, earlier.pid):
                job.state = "interrupted"
    if run.is_done:
        job.state, job.error = "done", None
    return job


def stored_job(run: RunFolder) -> Job:
    """As last recorded, whether or not its process lives."""
    try:
        return Job.model_validate(run.read_json("job"))
    except ValueError as error:
        raise run.damaged("job.json", error) from error


def write_job(run: RunFolder, job: Job) -> None:
    run.write_json("job", job.model_dump(mode="json"))


def reserve_room(run: RunFolder) -> None:
    """Set space aside, so that the job's end can be recorded on a full disk."""
    if not (spare := run.folder / "job.spare").exists():
        write_bytes(spare, os.urandom(_SPARE_BYTES))  # which no file system can compress


def record_end(run: RunFolder, job: Job, state: State, error: str | None = None) -> None:
    job.state, job.error = state, error and error[:_LONGEST_ERROR]
    spare = run.folder / "job.spare"
    try:
        write_job(run, job)
    except OSError:
        if not spare.exists():
            raise
        with spare.open("r+b") as file:
            file.write(job.model_dump_json().encode())
            file.truncate()
        spare.replace(run.folder / "job.json")
    spare.unlink(missing_ok=True)


def unfinished_jobs(chosen: Callable[[Job], bool]) -> list[tuple[RunFolder, Job]]:
    """Oldest first. Choosing by the record spares the others the question of whether they live."""
    found = []
    for run in all_runs():
        with suppress(UserError, OSError):  # a damaged run must not block the others
            if not run.is_done and chosen(stored_job(run)) and (job := read_job(run)):
                found.append((run, job))
    return sorted(found, key=lambda pair: pair[1].created)


def active_jobs(chosen: Callable[[Job], bool] = lambda _: True) -> list[tuple[RunFolder, Job]]:
    recorded = unfinished_jobs(lambda job: job.state in ACTIVE and chosen(job))
    return [(run, job) for run, job in recorded if job.state in ACTIVE]


def newest_first() -> list[RunFolder]:
    """Every run, by when its job was asked for. Those with no job, such as the built-in ones, come last."""

    def created(run: RunFolder) -> float:
        try:
            return stored_job(run).created
        except UserError:
            return 0

    return sorted(all_runs(), key=created, reverse=True)


@contextmanager
def working_on(run: RunFolder, job: Job) -> Iterator[None]:
    """Claim the job for this process, and record how it ends. One that begins inside another is nested in it."""
    job.pid, job.host = os.getpid(), this_machine()
    if outer := _outer_job.get():
        job.nested, job.attempt, job.slurm = True, outer.attempt, outer.slurm
        job.holds, job.device = outer.holds, outer.device
    with explaining(), ExitStack() as claim:
        if job.slurm is None:  # otherwise Slurm vouches for it, and its file system may have no locks
            try:
                claim.enter_context(FileLock(run.folder / "job.lock", timeout=5))
            except Timeout as error:
                raise UserError(f"{run.name} is running already. `zsl runs` shows its state.") from error
            claim.enter_context(heartbeat(lambda: [run.folder / "job.json"]))
        claim.enter_context(marking_children(job.attempt))
        claim.callback(_outer_job.reset, _outer_job.set(job))
        try:
            write_job(run, job)
            reserve_room(run)
            yield
        except (Exception, KeyboardInterrupt) as error:
            end_processes(job.attempt)
            with suppress(OSError):  # the first failure is the one to report
                if isinstance(error, KeyboardInterrupt):
                    record_end(run, job, "cancelled")
                else:
                    fault = f"Unexpected {type(error).__name__} ({first_line(error)}). The job's log has the details."
                    record_end(run, job, "failed", explain(error) or fault)
            raise
        record_end(run, job, "done")


def _is_alive(run: RunFolder, job: Job) -> bool:
    if job.host != this_machine():
        return has_heartbeat(run.folder / "job.json")
    if job.pid is None:
        return job.dispatcher is not None and is_held(queue_folder() / job.dispatcher)
    return is_held(run.folder / "job.lock")


def _as_slurm_sees_it(run: RunFolder, job: Job, submission: Submission) -> Job:
    try:
        state, reason = slurm.status_of(run, submission)
    except slurm.NoAnswerError as error:
        return job.model_copy(update={"error": f"Slurm cannot be reached ({error}), so this is the last known state."})
    if state == "PENDING":  # perhaps again, after its node failed
        why = "" if reason == "None" else f" ({reason})"
        return job.model_copy(update={"state": "queued", "stage": f"Waiting in Slurm{why}", "done": 0, "total": 0})
    if state not in slurm.ENDED:
        return job
    job = stored_job(run)  # it may have ended properly since the first look
    if job.state in ACTIVE and job.slurm == submission:
        if state in _SLURM_ENDS:
            job.state, job.error = _SLURM_ENDS[state]
        elif job.pid is None:
            job.state = "failed"
            job.error = "It did not start on its node. See its log, and that the node has this Python and workspace."
        else:
            job.state, job.error = "interrupted", "Its process died on the node. Its log may say why."
    return job
