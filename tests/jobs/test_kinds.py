"""What holds for every kind of job alike, with real processes."""

import json
import os
import random
import threading

import psutil
import pytest
from filelock import FileLock

from tests.downloads.imitation import Imitation, xlsa17_zip
from tests.support.commands import wait_until
from tests.support.jobs import ENDLESS, QUICK, is_gone
from zslengine.core.errors import UserError
from zslengine.core.workspace import workspace
from zslengine.jobs.log import read_job_log
from zslengine.jobs.queue import cancel, submit
from zslengine.jobs.request import Request
from zslengine.jobs.state import Job, read_job, working_on
from zslengine.maps.layout_job import LayoutRequest, active_layout_job, layout_job_folder
from zslengine.maps.settings import LayoutSettings
from zslengine.pipelines.downloads import DownloadRequest, download_job_folder
from zslengine.pipelines.guide_jobs import GuideJobRequest, SortJobRequest, guide_job_folder, sort_job_folder
from zslengine.pipelines.work import WORK
from zslengine.store.catalogue import create_run

pytestmark = pytest.mark.usefixtures("no_job_left")

SLOW_LAYOUT = LayoutRequest(run="cub-aibe", settings=LayoutSettings(projection="tsne", perplexity=200), device="cpu")


def beside_a_guide_that_never_opens(folder):
    (workspace() / "guides").mkdir(parents=True)
    os.mkfifo(workspace() / "guides" / "slow.zslguide")
    return folder


SLOW_SORT, LOST_SORT = (SortJobRequest(sort={"folder": "/", "guide": name}, device="cpu") for name in ("slow", "lost"))
# A folder, a request that takes long, and one that fails, with its cause.
EXAMPLES = {
    Request: (lambda: create_run("job"), ENDLESS, ENDLESS.model_copy(update={"features": "lost"}), "lost"),
    LayoutRequest: (layout_job_folder, SLOW_LAYOUT, SLOW_LAYOUT.model_copy(update={"run": "lost"}), "lost"),
    DownloadRequest: (download_job_folder, DownloadRequest(items=["xlsa17"]), DownloadRequest(items=["cub"]), "404"),
    GuideJobRequest: (
        lambda: beside_a_guide_that_never_opens(guide_job_folder("slow")),
        *(GuideJobRequest(guide=name) for name in ("slow", "lost")),
        "lost",
    ),
    SortJobRequest: (lambda: beside_a_guide_that_never_opens(sort_job_folder("slow")), SLOW_SORT, LOST_SORT, "lost"),
}


@pytest.fixture(autouse=True)
def stalling_mirror(monkeypatch):
    with Imitation() as server:
        server.files["xlsa17.zip"] = xlsa17_zip(random.Random(0).randbytes(300_000))
        server.cuts, server.stall = [100_000, 100_000], threading.Event()
        monkeypatch.setenv("ZSL_MIRROR", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


def start(folder, request):
    submit(folder, request)
    wait_until(lambda: read_job(folder, type(request)).pid)
    return psutil.Process(read_job(folder, type(request)).pid)


@pytest.mark.parametrize("kind", WORK)
def test_a_job_is_cancelled_dies_and_fails_and_each_time_its_folder_can_take_another(kind):
    make_folder, slow, failing, cause = EXAMPLES[kind]
    folder = make_folder()

    process = start(folder, slow)
    with pytest.raises(UserError, match="already"):
        submit(folder, slow)
    assert cancel(folder)
    assert is_gone(process)
    assert (read_job(folder, kind).state, read_job(folder, kind).request) == ("cancelled", slow)
    assert not cancel(folder)

    start(folder, slow).kill()
    wait_until(lambda: read_job(folder, kind).error)
    assert (read_job(folder, kind).state, read_job(folder, kind).error) == (
        "interrupted",
        "Its process was ended by SIGKILL.",
    )

    submit(folder, failing)
    wait_until(lambda: cause in read_job_log(folder) and not read_job(folder, kind).is_active, 400)
    assert read_job(folder, kind).state == "failed"
    assert cause in read_job(folder, kind).error


def test_downloads_and_layouts_start_while_training_waits():
    with working_on(create_run("busy"), Job(request=QUICK, state="running", holds=["cpu"])):
        start(waiting := create_run("waiting"), QUICK)
        for kind in (DownloadRequest, LayoutRequest):
            make_folder, slow, *_ = EXAMPLES[kind]
            start(make_folder(), slow)
            assert read_job(make_folder(), kind).state == "running"
        assert read_job(waiting).state == "queued"
        cancel(waiting)


def test_a_layout_job_in_the_earlier_format_is_read():
    folder = layout_job_folder().folder
    folder.mkdir(parents=True)
    record = {"run": "mine", "settings": SLOW_LAYOUT.settings.model_dump(), "state": "running", "started": 1.5}
    progress = {"pid": os.getpid(), "stage": "t-SNE", "done": 3, "total": 9, "error": None}
    (folder / "job.json").write_text(json.dumps(record | progress))
    with FileLock(folder / "job.lock"):
        job = active_layout_job()
    assert (job.request.run, job.request.settings, job.done) == ("mine", SLOW_LAYOUT.settings, 3)
    assert read_job(layout_job_folder(), LayoutRequest).state == "interrupted"
