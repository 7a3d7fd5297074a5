"""The jobs that the app starts for a guide: preparing it, and sorting a folder by it."""

import shutil

from pydantic import BaseModel

from zslengine.core.files import digest_values
from zslengine.core.workspace import workspace
from zslengine.data.downloads.wikipedia import checked_contact
from zslengine.jobs.folders import JobFolder
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.queue import cancel, clear_attempt, submit
from zslengine.jobs.request import AnyRequest, JobRequest
from zslengine.jobs.state import Job, readable_job
from zslengine.pipelines.guides.preparing import encode_guide, fetch_descriptions
from zslengine.pipelines.sorting.sorter import check_sort, sort_folder
from zslengine.store.guides.catalogue import check_changeable, existing_name, open_guide, remove_guide
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.guides.sorts import SortRequest, remove_sort, stored_sorts
from zslengine.store.names import folded


class GuideJobRequest(JobRequest):
    kind = "guide"
    scheduled = False
    busy = "That guide is being prepared already. Wait for it, or cancel it."

    guide: str
    names: bool = True  # fetch its image-and-text model if need be, and encode the names
    contact: str | None = None  # given, it first fetches the articles
    mirror: str | None = None


class GuideJobResult(BaseModel):
    findings: list[str]  # on articles that need a look


class SortJobRequest(JobRequest):
    kind = "sort"
    busy = "That folder is being sorted already. Wait for it, or cancel it."

    sort: SortRequest


def guide_job_folder(guide: str) -> JobFolder:
    return JobFolder(workspace() / "jobs" / f"guide-{digest_values(folded(guide))[:12]}")


def sort_job_folder(sort: str) -> JobFolder:
    return JobFolder(workspace() / "jobs" / f"sort-{sort}")


def start_preparing(request: GuideJobRequest) -> JobFolder:
    existing_name(request.guide)
    if request.contact is not None:
        check_changeable(request.guide)
        checked_contact(request.contact)
    return _start(guide_job_folder(request.guide), request)


def start_sorting(sort: SortRequest, device: str = "auto") -> JobFolder:
    """Starting it again is also how a stopped job goes on."""
    sort = sort.model_copy(update={"folder": sort.folder.expanduser().resolve()})
    check_sort(sort)
    return _start(sort_job_folder(sort.name), SortJobRequest(sort=sort, device=device))


def sort_jobs() -> list[tuple[JobFolder, Job[SortJobRequest]]]:
    """In any state, the newest first."""
    folders = map(JobFolder, workspace().glob("jobs/sort-*"))
    jobs = [(folder, job) for folder in folders if (job := readable_job(folder, SortJobRequest))]
    return sorted(jobs, key=lambda pair: -pair[1].created)


def sorts_of(guide: str) -> dict[str, SortRequest]:
    """Finished or not, by name. Those that were last started here come first."""
    sorts = {job.request.sort.name: job.request.sort for _, job in sort_jobs()} | stored_sorts()
    return {name: sort for name, sort in sorts.items() if folded(sort.guide) == folded(guide)}


def forget_sort(name: str) -> None:
    """With its job."""
    _discard(sort_job_folder(name))
    if name in stored_sorts():
        remove_sort(name)


def forget_guide(name: str) -> None:
    """With its jobs and its sorts, which mean nothing without it."""
    remove_guide(name)
    _discard(guide_job_folder(name))
    for sort in sorts_of(name):
        forget_sort(sort)


def prepare_guide(request: GuideJobRequest, progress: JobProgress) -> None:
    if request.contact is not None:
        findings = fetch_descriptions(request.guide, request.contact, request.mirror, progress)
        progress.report(GuideJobResult(findings=findings))
    encoded: FieldGuide | None = None
    # Species may be added meanwhile. Another model may be chosen too, which nobody has asked to download.
    while encoded is not (guide := open_guide(request.guide)) and guide.model == (encoded or guide).model:
        encode_guide(guide, names=request.names, device=request.device, progress=progress)
        encoded = guide


def sort_photos(request: SortJobRequest, progress: JobProgress) -> None:
    sort_folder(request.sort, request.device, progress)


def _start(folder: JobFolder, request: JobRequest) -> JobFolder:
    if (earlier := readable_job(folder, type(request))) and not earlier.is_active:
        clear_attempt(earlier)
    submit(folder, request)
    return folder


def _discard(folder: JobFolder) -> None:
    if readable_job(folder, AnyRequest):
        cancel(folder)
    shutil.rmtree(folder.folder, ignore_errors=True)
