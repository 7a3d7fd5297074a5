"""Tell whether a process lives. On this machine a lock says so, and on another one a file that it keeps touching."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from zslengine.core.workspace import workspace

HEARTBEAT_SECONDS = 30
# Long enough for a network file system's caches, and for clocks that differ a little.
SECONDS_OF_SILENCE = 300


def this_machine() -> str:
    """Linux machines share workspaces. A Mac takes a new name from each network, so its name would mislead."""
    return socket.gethostname() if sys.platform == "linux" else sys.platform


def queue_folder() -> Path:
    return workspace() / "queue" / this_machine()


def queue_lock() -> FileLock:
    """Held briefly, by whoever adds, starts or cancels a job of this machine."""
    return FileLock(queue_folder() / "turns.lock")


def is_held(lock: Path, patience: float = 0) -> bool:
    """The system frees a lock however its process ends, where a process id may be used again.

    Looking takes the lock for an instant, so with no patience another's look may pass for the holder.
    """
    if not lock.exists():
        return False
    try:
        with FileLock(lock).acquire(timeout=patience, poll_interval=0.005):
            return False
    except Timeout:
        return True


def remove_lock(lock: Path) -> None:
    """Windows refuses while another process looks at it. It is free, so it does no harm until the next try."""
    with suppress(FileNotFoundError, PermissionError):
        lock.unlink()


def has_heartbeat(file: Path) -> bool:
    return time.time() - file.stat().st_mtime < SECONDS_OF_SILENCE


@contextmanager
def heartbeat(files: Callable[[], Iterable[Path]]) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            for file in files():
                with suppress(OSError):
                    os.utime(file)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
