"""A job's log: its stages, and all that its processes print when they have no terminal."""

import os
import time
from contextlib import suppress
from pathlib import Path

from zslengine.store.run import RunFolder


def log_file(run: RunFolder) -> Path:
    return run.folder / "output.txt"


def note(run: RunFolder, text: str) -> None:
    # On a full disk, the job's record still gives the cause.
    with suppress(OSError), log_file(run).open("a", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {text}\n")


def read_job_log(run: RunFolder, last_bytes: int | None = None) -> str:
    if not log_file(run).is_file():
        return ""
    with log_file(run).open("rb") as log:
        start = 0 if last_bytes is None else max(log.seek(0, os.SEEK_END) - last_bytes, 0)
        log.seek(start)
        if start:
            log.readline()  # the rest of a line that began earlier
        return log.read().decode(errors="replace")
