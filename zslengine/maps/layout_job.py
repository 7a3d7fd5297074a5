"""The job that fits a new map. There is one at a time."""

from zslengine.jobs.folders import JobFolder
from zslengine.jobs.request import JobRequest
from zslengine.jobs.state import Job, readable_job
from zslengine.maps.layouts import layouts_folder
from zslengine.maps.settings import LayoutSettings


class LayoutRequest(JobRequest):
    kind = "layout"
    scheduled = False
    busy = "A layout is being fitted already. Wait for it, or cancel it."

    run: str  # by name or path
    settings: LayoutSettings


def layout_job_folder() -> JobFolder:
    return JobFolder(layouts_folder())


def active_layout_job() -> Job[LayoutRequest] | None:
    job = readable_job(layout_job_folder(), LayoutRequest)
    return job if job and job.is_active else None
