"""Text files, and the space-separated tables that data sets come with."""

import logging
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from zslengine.core.errors import UserError

MAX_MEGABYTES = 50
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_EXPECTED = "expected {} numbers with decimal points and spaces between them"

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of lost characters in an empty file


def read_content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise UserError(f"{path} is over the limit of {MAX_MEGABYTES} MB for a text or a table.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Restore it, or check the folder.") from error


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    decoded = _decoded(path)
    text = decoded.unicode_markup or ""
    if decoded.original_encoding == "latin-1" or "\0" in text:
        raise UserError(f"{path} is not a text file. Save it as UTF-8.")
    if decoded.original_encoding == "windows-1252" and _is_other_script(text):
        raise UserError(f"{path} is in an older encoding, whose letters cannot be told for sure. Save it as UTF-8.")
    return text


def is_windows_text(path: Path) -> bool:
    """Whether `read_text` takes it for Windows-1252, which it cannot tell from the likes of Windows-1250."""
    return _decoded(path).original_encoding == "windows-1252"


def _decoded(path: Path) -> UnicodeDammit:
    # Latin-1 fits any bytes, so the library never goes on to whichever detector happens to be installed.
    return UnicodeDammit(read_content(path), user_encodings=["utf-8", "windows-1252", "latin-1"])


def _is_other_script(text: str) -> bool:
    """Western words have an accent here and there. Cyrillic, Greek or Chinese ones come out as nothing else."""
    runs = [run for run in re.findall(r"[^\x00-\x7f]+", text) if any(map(str.isalpha, run))]
    return 2 * sum(len(run) for run in runs if len(set(run)) > 3) > sum(map(len, runs))


class Line(NamedTuple):
    file: Path
    number: int
    text: str

    def fault(self, cause: str) -> UserError:
        return UserError(f"{self.file}, line {self.number}: {cause}, in {self.text[:60]!r}. Correct or restore it.")

    def numbers(self, count: int) -> list[float]:
        values = _numbers(self.text.split())
        if len(values) != count:
            raise self.fault(_EXPECTED.format(count))
        return values

    def id_and_name(self) -> tuple[int, str]:
        fields = self.text.split(maxsplit=1)
        if len(fields) != 2 or not fields[0].isdecimal():
            raise self.fault("expected an id, a space and a name")
        return int(fields[0]), fields[1]


def read_lines(path: Path) -> Iterator[Line]:
    """The lines that hold something, trimmed."""
    for number, text in enumerate(read_text(path).splitlines(), start=1):
        if text.strip():
            yield Line(path, number, text.strip())


def read_names(path: Path) -> dict[int, str]:
    """A table of ids and names, in the order of the ids."""
    names: dict[int, str] = {}
    for line in read_lines(path):
        key, name = line.id_and_name()
        if names.setdefault(key, name) != name:
            raise line.fault(f"id {key} already has another name")
    return dict(sorted(names.items()))


def read_photo_names(path: Path) -> dict[str, str]:
    """A table of photo ids and a text each, which may be empty, in the order of the ids."""
    names: dict[str, str] = {}
    for line in read_lines(path):
        first, *rest = line.text.split(maxsplit=1)
        key, name = _id(first), "".join(rest)
        if key is None:
            raise line.fault("expected an id, a space and a name")
        if names.setdefault(key, name) != name:
            raise line.fault(f"id {key} already has another name")
    return {key: names[key] for key in sorted(names, key=lambda key: (len(key), key))}


def read_records(path: Path, *, ids: int, values: int) -> dict[tuple[str | None, ...], list[float]]:
    """A table of numbers, keyed by its leading id columns."""
    records: dict[tuple[str | None, ...], list[float]] = {}
    for line in read_lines(path):
        fields = line.text.split()
        key, row = tuple(map(_id, fields[:ids])), _numbers(fields[ids:])
        if None in key or len(row) != values:
            raise line.fault(_EXPECTED.format(ids + values))
        if records.setdefault(key, row) != row:
            raise line.fault("an earlier line gives the same id other values")
    return records


@lru_cache(maxsize=256)  # a table of keypoints repeats each id many times
def _id(field: str) -> str | None:
    """One spelling of a whole number (CUB) or a UUID (NABirds)."""
    if _UUID.fullmatch(field):
        return field.lower()
    return next((str(int(number)) for number in _numbers([field]) if number.is_integer()), None)


def _numbers(fields: list[str]) -> list[float]:
    """All of them, or none."""
    try:
        values = [float(field) for field in fields]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []
