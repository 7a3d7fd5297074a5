"""A job's log: its stages, and all that its processes print when they have no terminal."""

import os
import time
from contextlib import suppress
from pathlib import Path

from zslengine.jobs.folders import Folder


def log_file(folder: Folder) -> Path:
    return folder.folder / "output.txt"


def note(folder: Folder, text: str) -> None:
    # On a full disk, the job's record still gives the cause.
    with suppress(OSError), log_file(folder).open("a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {text}\n")


def read_job_log(folder: Folder, last_bytes: int | None = None) -> str:
    if not log_file(folder).is_file():
        return ""
    with log_file(folder).open("rb") as log:
        start = 0 if last_bytes is None else max(log.seek(0, os.SEEK_END) - last_bytes, 0)
        log.seek(start)
        if start:
            log.readline()  # the rest of a line that began earlier
        return log.read().decode(errors="replace")
