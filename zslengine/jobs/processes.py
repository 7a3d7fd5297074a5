"""Find and end a job's processes. Each inherits a mark, which stays with it even once it is an orphan."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from zslengine.store.run import RunFolder

MARK = "ZSL_JOB"
# -P keeps files in the user's current folder from shadowing our imports.
PYTHON = [sys.executable, "-P", "-m"]
_SECONDS_TO_DIE = 10


def work_command(run: RunFolder) -> list[str]:
    return [*PYTHON, "zslengine", "work", str(run.folder)]


@contextmanager
def marking_children(attempt: str) -> Iterator[None]:
    before = os.environ.get(MARK)
    os.environ[MARK] = attempt
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(MARK, None)
        else:
            os.environ[MARK] = before


def end_processes(attempt: str, leader: int | None = None) -> None:
    """Kill the marked processes but for this one, and a leader with its descendants, and wait until they are gone.

    Files appear atomically, so there is nothing for them to tidy up first.
    """
    doomed: list[psutil.Process] = []
    if leader is not None:
        with suppress(psutil.NoSuchProcess):
            doomed = [psutil.Process(leader)]
            doomed += doomed[0].children(recursive=True)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    # Until none is left, since one may start another as it is killed.
    while (doomed := list(filter(_lives, dict.fromkeys(doomed + _marked(attempt))))) and time.monotonic() < deadline:
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.02)


def _marked(attempt: str) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(MARK) == attempt:
                found.append(process)
    return found


def _lives(process: psutil.Process) -> bool:
    try:
        return process.pid != os.getpid() and process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
