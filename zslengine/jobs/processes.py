"""Start, find and end a job's processes. Each inherits a mark, which stays with it even once it is an orphan."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from zslengine.jobs.folders import Folder

MARK = "ZSL_JOB"
# -P keeps files in the user's current folder from shadowing our imports.
PYTHON = [sys.executable, "-P", "-m"]
_SECONDS_TO_DIE = 10


def work_command(folder: Folder, kind: str) -> list[str]:
    return [*PYTHON, "zslengine", "work", str(folder.folder), kind]


def start_detached(
    command: list[str], log: Path, environment: dict[str, str], stdout: int | None = None
) -> subprocess.Popen[bytes]:
    """It outlasts the terminal and the server, and Control-C there does not reach it."""
    with log.open("ab") as file:

        def start(**detaching: Any) -> "subprocess.Popen[bytes]":
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout or file, stderr=file, env=environment, **detaching
            )

        if sys.platform == "win32":
            # A hidden console of its own. With none at all, each of its children would open a window.
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            # SSH and some terminals end their job object's processes as they close. Not all let one leave it.
            with suppress(PermissionError):
                return start(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            return start(creationflags=flags)
        return start(start_new_session=True)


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
    # On Windows, a virtual environment's python.exe is the interpreter's parent, and killing it would end this process.
    for pid in set(psutil.pids()) - {os.getppid()}:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(MARK) == attempt:
                found.append(process)
    return found


def _lives(process: psutil.Process) -> bool:
    try:
        return process.pid != os.getpid() and process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
