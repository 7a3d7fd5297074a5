"""Give each device to one job at a time, oldest first."""

import time
from typing import NamedTuple

from zslengine.jobs.folders import Folder
from zslengine.jobs.liveness import queue_lock
from zslengine.jobs.state import Job, all_active_jobs, write_job

SECONDS_BETWEEN_LOOKS = 0.5
# A look reads every waiting job, so a long queue is looked at less often.
REST_PER_LOOK = 25


class Allocation(NamedTuple):
    """Somewhere that a job could run."""

    device: str  # as PyTorch names it in this process
    ids: list[str]  # as all processes name it, whichever GPUs they can see; several for a job of several GPUs
    title: str


def wait_for_device(folder: Folder, job: Job, allocations: list[Allocation]) -> Allocation:
    if job.slurm:  # which has set its devices aside
        return _take(folder, job, allocations[0])
    job.wants = [id_ for allocation in allocations for id_ in allocation.ids]
    job.stage = "Waiting for a device"
    write_job(folder, job)
    while True:
        with queue_lock():
            began = time.thread_time()
            taken = _reserved(job)
            if free := next((allocation for allocation in allocations if taken.isdisjoint(allocation.ids)), None):
                return _take(folder, job, free)
        rest_after(began)


def take_at_once(folder: Folder, job: Job, allocations: list[Allocation]) -> Allocation:
    """A foreground job does not wait. It takes the least busy device, and queued jobs wait for it."""
    with queue_lock():
        held = [id_ for rival in _rivals(job) for id_ in rival.holds]
        return _take(folder, job, min(allocations, key=lambda allocation: sum(map(held.count, allocation.ids))))


def _take(folder: Folder, job: Job, allocation: Allocation) -> Allocation:
    job.state, job.stage, job.holds, job.device = "running", "", allocation.ids, allocation.title
    write_job(folder, job)
    return allocation


def rest_after(began: float) -> None:
    time.sleep(max(SECONDS_BETWEEN_LOOKS, REST_PER_LOOK * (time.thread_time() - began)))


def _rivals(job: Job) -> list[Job]:
    def competes(other: Job) -> bool:
        is_local = other.slurm is None and other.host == job.host
        return is_local and other.scheduled and other.attempt != job.attempt and not other.nested

    return [rival for _, rival in all_active_jobs(competes)]


def _reserved(job: Job) -> set[str]:
    """The devices that are held, or wanted by an older job. One that has not yet said may want any."""
    rivals, taken = _rivals(job), set()
    # A dispatcher's jobs all ask for the same, so one that has looked for devices speaks for those that have not.
    wanted = {other.dispatcher: other.wants for other in (*rivals, job) if other.wants}
    for rival in rivals:
        if rival.state == "running":
            taken.update(rival.holds or job.wants)
        elif (rival.created, rival.attempt) < (job.created, job.attempt):
            taken.update(wanted.get(rival.dispatcher, job.wants))
    return taken
