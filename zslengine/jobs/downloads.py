"""The app's download: a process of its own with its state on disk, so it outlasts the browser and the server."""

import os
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import write_bytes
from zslengine.core.progress import Progress
from zslengine.core.workspace import workspace
from zslengine.data.downloads.archives import fetch_archive
from zslengine.data.downloads.articles import ArticleReport, fetch_articles
from zslengine.data.downloads.class_lists import cub_classes, read_class_list
from zslengine.data.downloads.origins import ARCHIVES, MIRROR_VARIABLE, default_folder
from zslengine.data.downloads.titles import parse_titles
from zslengine.data.downloads.wikipedia import checked_contact
from zslengine.jobs.progress import SECONDS_BETWEEN_WRITES
from zslengine.jobs.state import START_SECONDS


class Order(BaseModel):
    items: list[str]  # keys of `origins.TERMS`
    contact: str = ""
    class_list: Path | None = None
    titles: list[str] = []  # CLASS=TITLE

    def classes(self) -> list[str]:
        return read_class_list(self.class_list) if self.class_list else cub_classes()


class Download(BaseModel):
    order: Order
    started: float
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    pid: int | None = None
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    folders: dict[str, Path] = {}  # the archives that have arrived
    articles: ArticleReport | None = None
    errors: list[str] = []


def latest_download() -> Download | None:
    """As it really stands."""
    download = _stored()
    if download and download.state == "running" and not _is_alive(download):
        download = _stored()  # it may have ended properly since the first look
        if download and download.state == "running":
            download.state = "interrupted"
    return download


def start_download(order: Order) -> None:
    """Bad input is refused here, before a process starts."""
    if not order.items:
        raise UserError("Nothing is chosen. Tick what you want to download.")
    if "articles" in order.items:
        checked_contact(order.contact)
        parse_titles(order.titles, order.classes())
    _folder().mkdir(parents=True, exist_ok=True)
    with FileLock(_folder() / "start.lock"):  # two tabs may press the button at once
        if (latest := latest_download()) and latest.state == "running":
            raise UserError("A download is running already. Wait for it, or cancel it.")
        _store(Download(order=order, started=time.time()))
        with (_folder() / "output.txt").open("wb") as output:
            process = subprocess.Popen(
                # -P keeps files in the user's current folder from shadowing our imports.
                [sys.executable, "-P", "-m", "zslengine", "data", "work"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        # It can be cancelled only once its process has claimed it.
        while (latest := latest_download()) and latest.state == "running" and latest.pid is None:
            if process.poll() is not None and _stored() == latest:
                latest.state, latest.errors = "failed", [f"The download could not start. See {output.name}"]
                _store(latest)
            time.sleep(0.05)


def cancel_download() -> None:
    download = latest_download()
    if download is None or download.state != "running" or download.pid is None:
        return
    with suppress(psutil.NoSuchProcess):
        psutil.Process(download.pid).kill()  # what it leaves is where the next one continues
    with _lock():
        if (download := _stored()) and download.state == "running":
            _store(download.model_copy(update={"state": "cancelled"}))


def carry_out_download() -> None:
    """The work of the process that `start_download` starts. One item's failure does not stop the others."""
    with _lock():
        download = _stored()
        if download is None or download.pid is not None:
            raise UserError("No download is waiting. See `zsl data --help`.")
        download.pid = os.getpid()
        _store(download)
        for item in download.order.items:
            try:
                _fetch(item, download)
            except Exception as error:
                traceback.print_exc()  # into output.txt
                download.errors.append(first_line(error))
            _store(download)
        download.state = "failed" if download.errors else "done"
        _store(download)


def _fetch(item: str, download: Download) -> None:
    order, into = download.order, default_folder()
    mirror, progress = os.environ.get(MIRROR_VARIABLE), _StoredProgress(download)
    if item in ARCHIVES:
        download.folders[item] = fetch_archive(ARCHIVES[item], into, mirror=mirror, progress=progress)
    else:
        classes = order.classes()
        titles = parse_titles(order.titles, classes)
        download.articles = fetch_articles(
            classes, into, contact=order.contact, titles=titles, mirror=mirror, progress=progress
        )


class _StoredProgress(Progress):
    def __init__(self, download: Download) -> None:
        self._download = download
        self._written = 0.0

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        if stage != self._download.stage or time.monotonic() - self._written > SECONDS_BETWEEN_WRITES:
            self._download.stage, self._download.done, self._download.total = stage, done, total
            _store(self._download)
            self._written = time.monotonic()


def _folder() -> Path:
    return workspace() / "download-job"


def _stored() -> Download | None:
    try:
        return Download.model_validate_json((_folder() / "job.json").read_bytes())
    except (OSError, ValueError):
        return None  # nothing depends on an old record, so a damaged one must not block a new download


def _store(download: Download) -> None:
    write_bytes(_folder() / "job.json", download.model_dump_json(indent=1).encode())


def _lock() -> FileLock:
    return FileLock(_folder() / "job.lock")


def _is_alive(download: Download) -> bool:
    if download.pid is None:
        return time.time() - download.started < START_SECONDS
    # The system frees the lock however the process ends. The wait outlasts another viewer's look at it.
    try:
        with _lock().acquire(timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True
