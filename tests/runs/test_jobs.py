import signal
import subprocess

import psutil
import pytest

from tests.support.commands import ZSL, wait_until, zsl, zsl_json
from zslengine.runs.catalogue import find_run
from zslengine.runs.jobs import active_jobs, read_job
from zslengine.runs.queue import cancel

ENDLESS = ["train", "aibe", "--set", "steps=100000"]


@pytest.fixture(autouse=True)
def no_job_left(home):
    yield
    for run, _ in active_jobs():
        cancel(run)


def state_of(name):
    return next((run["state"] for run in zsl_json("runs") if run["name"] == name), None)


def test_jobs_take_turns_and_can_be_cancelled_or_die():
    for name in ("first", "second", "third"):
        assert zsl(*ENDLESS, "--name", name, "--detach").stdout == f"{name}\n"
    wait_until(find_run("first").read_log)
    assert [state_of(name) for name in ("first", "second", "third")] == ["running", "queued", "queued"]

    first = psutil.Process(read_job(find_run("first")).pid)
    assert zsl("cancel", "third").returncode == zsl("cancel", "first").returncode == 0
    wait_until(lambda: state_of("second") == "running")
    assert not first.is_running() or first.status() == psutil.STATUS_ZOMBIE

    psutil.Process(read_job(find_run("second")).pid).kill()
    wait_until(lambda: state_of("second") == "interrupted")
    assert state_of("first") == state_of("third") == "cancelled"
    assert "has not finished" in zsl("ground", "a.jpg", "--run", "second").stderr


def test_a_foreground_job_is_listed_and_stops_on_control_c():
    def hear_interrupts():  # a shell's background jobs, and so their children, ignore them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*ZSL, *ENDLESS, "--name", "here"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts) as job:
        wait_until(lambda: state_of("here"))
        assert state_of("here") == "running"
        wait_until(find_run("here").read_log)
        job.send_signal(signal.SIGINT)
        assert "Traceback" not in job.communicate(timeout=30)[1]
    assert job.returncode != 0
    assert state_of("here") == "cancelled"


def test_a_failed_job_keeps_its_cause():
    result = zsl("train", "pzsc", "--name", "short", "--set", "max_iterations=1")
    assert result.returncode == 1
    assert state_of("short") == "failed"
    assert "did not converge" in read_job(find_run("short")).error


def test_a_job_resumes_once_its_cause_is_mended(cub, tiny_backbone):
    photo = next(cub.rglob("*.jpg"))
    content = photo.read_bytes()
    photo.write_bytes(b"torn")
    assert zsl("train", "eszsl", "--name", "again", "--data", cub, "--backbone", tiny_backbone).returncode == 1
    photo.write_bytes(content)
    assert zsl("resume", "again").returncode == 0
    assert state_of("again") == "done"
    assert "not interrupted" in zsl("resume", "again").stderr
