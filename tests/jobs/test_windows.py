"""What Windows does differently, imitated. None of this has run there."""

import os
import subprocess
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.support.jobs import QUICK, job_of, recorded
from zslengine.core import files
from zslengine.core.errors import UserError
from zslengine.jobs import placement, processes
from zslengine.jobs.liveness import remove_lock
from zslengine.jobs.progress import JobProgress
from zslengine.jobs.state import Job, working_on
from zslengine.store.catalogue import create_run

WINDOWS = SimpleNamespace(platform="win32")
NEW_GROUP, NO_WINDOW, BREAKAWAY = 0x200, 0x8000000, 0x1000000


@pytest.fixture
def refuse(monkeypatch):
    """Have a method of Path meet a sharing violation, in a repeating pattern."""

    def refuse(method, *pattern):
        real, refusals = getattr(Path, method), cycle(pattern)

        def shared(path, *arguments):
            if next(refusals):
                raise PermissionError(13, "The file is being used by another process", str(path))
            return real(path, *arguments)

        monkeypatch.setattr(Path, method, shared)

    return refuse


def test_a_job_is_recorded_and_read_while_others_have_its_record_open(refuse, monkeypatch):
    monkeypatch.setattr(files, "SECONDS_TO_RETRY", 60)
    run, job = create_run("watched"), Job(request=QUICK, state="running")
    refuse("replace", True, True, False)
    refuse("read_bytes", True, False)
    with working_on(run, job):
        JobProgress(run, job).advance("Training", 1, 2)
        assert (job_of("watched").state, job_of("watched").stage) == ("running", "Training")
    assert job_of("watched").state == "done"


def test_a_lasting_refusal_is_reported_and_loses_nothing(refuse, monkeypatch):
    monkeypatch.setattr(files, "SECONDS_TO_RETRY", 0.03)
    run = recorded("held", state="failed")
    refuse("replace", True)
    with pytest.raises(PermissionError):
        files.write_json(run.folder / "job.json", {})
    assert (job_of("held").state, [file.name for file in run.folder.iterdir()]) == ("failed", ["job.json"])


def test_a_lock_that_another_process_looks_at_is_removed_later(refuse, tmp_path):
    (lock := tmp_path / "free.lock").touch()
    refuse("unlink", True, False)
    remove_lock(lock)
    assert lock.exists()
    remove_lock(lock)
    assert not lock.exists()


@pytest.mark.parametrize("may_break_away", [True, False])
def test_a_job_leaves_the_console_and_if_it_may_the_job_object(monkeypatch, tmp_path, may_break_away):
    def popen(command, creationflags, **options):
        if creationflags & BREAKAWAY and not may_break_away:
            raise PermissionError(13, "Access is denied")
        return creationflags

    flags = {
        "CREATE_NEW_PROCESS_GROUP": NEW_GROUP,
        "CREATE_NO_WINDOW": NO_WINDOW,
        "CREATE_BREAKAWAY_FROM_JOB": BREAKAWAY,
    }
    monkeypatch.setattr(processes, "sys", WINDOWS)
    monkeypatch.setattr(processes, "subprocess", SimpleNamespace(Popen=popen, DEVNULL=subprocess.DEVNULL, **flags))
    assert processes.start_detached(["job"], tmp_path / "log", {}) == NEW_GROUP | NO_WINDOW | BREAKAWAY * may_break_away


def test_a_failing_job_spares_the_launcher_that_it_would_die_with(monkeypatch):
    marked = os.environ | {processes.MARK: (attempt := Job(request=QUICK).attempt)}
    launcher, child = (subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=marked) for _ in range(2))
    with launcher, child:
        monkeypatch.setattr(psutil, "pids", lambda: [launcher.pid, child.pid])
        monkeypatch.setattr(os, "getppid", lambda: launcher.pid)
        processes.end_processes(attempt)
        assert (launcher.poll(), child.wait(10) != 0) == (None, True)


def test_several_processes_are_refused(monkeypatch):
    monkeypatch.setattr(placement, "sys", WINDOWS)
    with pytest.raises(UserError, match="On Windows a job has one process"):
        placement.check_placement(QUICK.model_copy(update={"processes": 2}))
