"""Who gets which device. The GPUs are imitated, and the jobs are threads of this process."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from filelock import FileLock

from tests.support.commands import wait_until
from tests.support.jobs import QUICK, job_of, recorded, state_of
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.jobs import scheduling
from zslengine.jobs.devices import allocations_for
from zslengine.jobs.folders import JobFolder
from zslengine.jobs.placement import parse_slurm_options
from zslengine.jobs.state import Job, working_on, write_job
from zslengine.pipelines.downloads import DownloadRequest, download_job_folder
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import create_run


@pytest.fixture
def cards(monkeypatch):
    visible = ["A", "B"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", list)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(visible))
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda at: SimpleNamespace(uuid=visible[at], name="Card"))
    monkeypatch.setattr(scheduling, "SECONDS_BETWEEN_LOOKS", 0.01)
    monkeypatch.setattr(scheduling, "REST_PER_LOOK", 1)
    return visible


class Contender:
    """Has a job's lock and record, and waits in a thread."""

    def __init__(self, name, **request):
        self.run, self.job = create_run(name), Job(request=QUICK.model_copy(update=request), pid=1, dispatcher=name)
        self.allocations, self.lock = (
            allocations_for(self.job.request),
            FileLock(self.run.folder / "job.lock", thread_local=False),
        )
        self.lock.acquire()
        write_job(self.run, self.job)

    def wait(self):
        return scheduling.wait_for_device(self.run, self.job, self.allocations)

    def queue(self):
        threading.Thread(target=self.wait, daemon=True).start()
        wait_until(lambda: job_of(self.run.name).wants)
        return self

    def got(self):
        wait_until(lambda: state_of(self.run.name) == "running")
        return job_of(self.run.name).device

    def end(self):
        self.lock.release()


def test_each_device_has_one_job_and_the_oldest_goes_first(cards):
    named, free = Contender("named", device="cuda:0").queue(), Contender("free", device="auto").queue()
    both, late = Contender("both", device="cuda", processes=2).queue(), Contender("late", device="auto").queue()
    cpu = Contender("cpu", device="cpu").queue()
    assert [job.got() for job in (named, free, cpu)] == ["cuda:0 (Card)", "cuda:1 (Card)", "CPU"]

    free.end()
    time.sleep(0.3)
    assert state_of("both") == state_of("late") == "queued"  # or a job of two GPUs might never get both
    named.end()
    assert both.got() == "cuda:0 to cuda:1 (Card)"
    assert state_of("late") == "queued"
    both.end()
    assert late.got() == "cuda:0 (Card)"


def test_jobs_that_race_never_share_a_gpu(cards):
    using, most = [], []

    def work(contender):
        using.append(device := contender.wait().device)
        most.append(using.count(device))
        time.sleep(0.05)
        using.remove(device)
        contender.end()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [Contender(f"job-{number}", device="auto") for number in range(8)]))
    assert most == [1] * 8


def test_a_gpu_is_the_same_whatever_a_process_calls_it(cards):
    second = Contender("second", device="cuda:1").queue()
    second.got()
    cards.reverse()  # as CUDA_VISIBLE_DEVICES=1,0 does
    assert Contender("other", device="auto").wait().ids == ["A"]


def test_a_foreground_job_never_waits_and_takes_the_least_busy_gpu(cards):
    jobs = [Contender(name, device="auto") for name in "abc"]
    assert [scheduling.take_at_once(job.run, job.job, job.allocations).device for job in jobs] == [
        "cuda:0",
        "cuda:1",
        "cuda:0",
    ]


def test_a_download_holds_no_device(cards):
    with working_on(download_job_folder(), Job(request=DownloadRequest(items=[]), state="running")):
        assert Contender("new", device="cpu").queue().got() == "CPU"


def test_a_job_that_fills_no_run_can_hold_a_device(cards, home):
    with working_on(JobFolder(home / "jobs" / "other"), Job(request=QUICK, state="running", holds=["A"])):
        assert Contender("new", device="auto").queue().got() == "cuda:1 (Card)"


def test_dead_damaged_and_distant_jobs_hold_no_device(cards):
    recorded("dead", state="running", pid=1, holds=["cpu"])
    recorded("distant", state="running", pid=1, holds=["cpu"], host="another-node")
    (recorded("damaged").folder / "job.json").write_text("{")
    assert Contender("new", device="cpu").queue().got() == "CPU"


@pytest.mark.parametrize("asked", [{"device": "cuda:2"}, {"device": "auto", "processes": 3}])
def test_more_gpus_than_there_are_is_refused(cards, asked):
    with pytest.raises(UserError, match="finds 2 GPU"):
        allocations_for(QUICK.model_copy(update=asked))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"device": "gpu"}, "not a device"),
        ({"device": "cuda:-1"}, "not a device"),
        ({"processes": 0}, "cannot have 0 processes"),
        ({"device": "mps", "processes": 2}, "takes one process"),
        ({"slurm": {}}, "cannot run in this process"),
    ],
)
def test_a_bad_placement_leaves_no_run(asked, message, home):
    with pytest.raises(UserError, match=message):
        train_here(QUICK.model_copy(update=asked), None, SILENT)
    assert not list(home.glob("runs/*"))


def test_a_job_under_the_users_own_torchrun_is_refused(monkeypatch):
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "none")
    with pytest.raises(UserError, match="starts torchrun itself"):
        train_here(QUICK, None, SILENT)


def test_slurm_options_are_read_as_people_write_them():
    options = parse_slurm_options(["--time=1:00", "cpus_per_task = 4", "exclusive", "export=A=b"])
    assert options == {"time": "1:00", "cpus-per-task": "4", "exclusive": "", "export": "A=b"}
