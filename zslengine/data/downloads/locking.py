"""Keep two downloads of one thing out of each other's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from zslengine.core.errors import UserError


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder.with_name(f".{folder.name}.lock")).acquire(timeout=0)
    except Timeout as error:
        raise UserError(f"Another download is filling {folder}. Wait for it, or cancel it.") from error
    with held:
        yield
