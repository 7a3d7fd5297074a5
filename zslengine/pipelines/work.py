"""Every kind of job, with the work that it does."""

from pathlib import Path
from typing import Any

from zslengine.jobs.folders import JobFolder
from zslengine.jobs.request import JobRequest, Request
from zslengine.jobs.worker import Work, work_submitted
from zslengine.maps.layout_job import LayoutRequest
from zslengine.pipelines.downloads import DownloadRequest, download
from zslengine.pipelines.guide_jobs import GuideJobRequest, SortJobRequest, prepare_guide, sort_photos
from zslengine.pipelines.layouts import fit_layout
from zslengine.pipelines.training.launch import plan_and_train
from zslengine.store.run import RunFolder

WORK: dict[type[JobRequest], Work[Any, object]] = {
    Request: plan_and_train,
    LayoutRequest: fit_layout,
    DownloadRequest: download,
    GuideJobRequest: prepare_guide,
    SortJobRequest: sort_photos,
}


def work(folder: Path, kind: str) -> None:
    request = {known.kind: known for known in WORK}[kind]
    work_submitted(RunFolder(folder) if request is Request else JobFolder(folder), request, WORK[request])
