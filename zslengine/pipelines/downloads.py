"""The app's download, which is a job. There is one at a time."""

import os
import traceback
from pathlib import Path

from pydantic import BaseModel, Field

from zslengine.core.errors import UserError, message_of
from zslengine.core.progress import Progress
from zslengine.core.sources import BUILT_IN_DATA, remember_source
from zslengine.core.workspace import workspace
from zslengine.data.dataset import OWN
from zslengine.data.downloads.archives import fetch_archive
from zslengine.data.downloads.articles import ArticleReport, fetch_articles
from zslengine.data.downloads.class_lists import read_class_list
from zslengine.data.downloads.origins import ARCHIVES, MIRROR_VARIABLE, default_folder
from zslengine.data.downloads.titles import parse_titles
from zslengine.data.downloads.wikipedia import checked_contact
from zslengine.data.remembered import data_key
from zslengine.jobs.folders import JobFolder
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.queue import submit
from zslengine.jobs.request import JobRequest
from zslengine.methods.model import GivesFeatures
from zslengine.methods.registry import built_in_that
from zslengine.store.tables import read_split


class DownloadRequest(JobRequest):
    kind = "download"
    scheduled = False
    busy = "A download is running already. Wait for it, or cancel it."

    items: list[str]  # keys of `origins.TERMS`
    contact: str = ""
    class_list: Path | None = None  # CUB's classes if none
    titles: list[str] = Field([])  # CLASS=TITLE

    def classes(self) -> list[str]:
        return read_class_list(self.class_list) if self.class_list else _built_in_classes()

    def check(self) -> None:
        if not self.items:
            raise UserError("Nothing is chosen. Tick what you want to download.")
        if "articles" in self.items:
            checked_contact(self.contact)
            parse_titles(self.titles, self.classes())

    def fetch_articles(self, into: Path, mirror: str | None, progress: Progress) -> ArticleReport:
        titles = parse_titles(self.titles, classes := self.classes())
        report = fetch_articles(classes, into, contact=self.contact, titles=titles, mirror=mirror, progress=progress)
        if not report.lacking:  # training would refuse the folder, where the built-in term weights work
            key = data_key(OWN, classes)
            is_built_in = key == data_key(OWN, _built_in_classes())
            remember_source("articles", report.folder, BUILT_IN_DATA if is_built_in else key)
        return report


class DownloadResult(BaseModel):
    folders: dict[str, Path] = {}  # the archives that have arrived
    articles: ArticleReport | None = None
    errors: list[str] = []


def download_job_folder() -> JobFolder:
    return JobFolder(workspace() / "download-job")


def start_download(request: DownloadRequest) -> None:
    request.check()
    submit(download_job_folder(), request)


def download(request: DownloadRequest, progress: JobProgress) -> None:
    """One item's failure does not stop the others."""
    result, into, mirror = DownloadResult(), default_folder(), os.environ.get(MIRROR_VARIABLE)
    for item in request.items:
        try:
            if item in ARCHIVES:
                result.folders[item] = fetch_archive(ARCHIVES[item], into, mirror=mirror, progress=progress)
            else:
                result.articles = request.fetch_articles(into, mirror, progress)
        except Exception as error:
            traceback.print_exc()  # into the job's log
            result.errors.append(message_of(error))
        progress.report(result)
    if result.errors:
        raise UserError(result.errors[0])


def _built_in_classes() -> list[str]:
    return read_split(built_in_that(GivesFeatures)).classes
