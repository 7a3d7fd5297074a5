"""Many small arrays that took long to compute, in one file. Each is kept as soon as it is made."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import safetensors.numpy

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import Arrays
from zslengine.core.workspace import workspace

FOLDER = "guides"
SECONDS_TO_WAIT = 60


class ArrayCache:
    """Without `persist`, it reads the file, and keeps what is new in memory alone."""

    def __init__(self, *, persist: bool = True) -> None:
        self._persist = persist
        self._in_memory: dict[str, Arrays] = {}
        self._file: Path = workspace() / "cache" / FOLDER / "arrays.sqlite"

    @property
    def version(self) -> tuple[int, ...]:
        """Changes with whatever is put in it."""
        status = self._file.stat() if self._file.exists() else None
        return (len(self._in_memory), *((status.st_mtime_ns, status.st_size) if status else ()))

    def get(self, keys: Iterable[str]) -> dict[str, Arrays]:
        """Those that it has."""
        wanted = set(keys)
        found = {key: self._in_memory[key] for key in wanted & self._in_memory.keys()}
        if self._file.exists():
            with self._opened() as database:
                for key in wanted - found.keys():
                    if row := database.execute("SELECT content FROM arrays WHERE key = ?", (key,)).fetchone():
                        found[key] = safetensors.numpy.load(row[0])
        return found

    def put(self, entries: Mapping[str, Arrays]) -> None:
        if not self._persist:
            self._in_memory |= entries
        elif entries:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            rows = [(key, safetensors.numpy.save(arrays)) for key, arrays in entries.items()]
            with self._opened() as database, database:
                database.executemany("REPLACE INTO arrays VALUES (?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=SECONDS_TO_WAIT)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, content BLOB)")
                yield database
        except sqlite3.Error as error:
            raise UserError(
                f"{self._file} cannot be used ({first_line(error)}). Free some disk space, or run "
                "`zsl cache --clear guides`."
            ) from error
