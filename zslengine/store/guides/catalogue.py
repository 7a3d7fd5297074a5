"""The workspace's guides, and the built-in one."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.core.workspace import workspace
from zslengine.data.dataset import species_name
from zslengine.store.catalogue import BUILT_IN, built_in
from zslengine.store.guides.file import SUFFIX, from_bytes, to_bytes
from zslengine.store.guides.guide import FieldGuide, Species
from zslengine.store.names import check_name, folded
from zslengine.store.tables import read_split

CUB = "cub"


def guide_names() -> list[str]:
    """The built-in one comes first."""
    return [CUB, *sorted((file.stem for file in _folder().glob(f"[!.]*{SUFFIX}")), key=folded)]


def stored_name(name: str) -> str | None:
    """As it is spelt in the workspace, if a guide has it."""
    return next((own for own in guide_names() if folded(own) == folded(name)), None)


def existing_name(name: str) -> str:
    if own := stored_name(name):
        return own
    raise UserError(f"There is no guide named {name[:80]!r}. `zsl guide list` shows them.")


def open_guide(name: str) -> FieldGuide:
    """The same object for as long as the file stays as it is."""
    own = existing_name(name)
    if own == CUB:
        return _cub()
    file = _file(own)
    status = file.stat()
    return _read(file, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def check_changeable(name: str) -> None:
    check_name(name, "guide")
    if folded(name) == CUB:
        raise UserError(f"{CUB} is built in, and cannot be changed. Copy it first: zsl guide copy {CUB} NAME")


def change_guide(name: str, change: Callable[[FieldGuide], FieldGuide], *, create: bool = False) -> FieldGuide:
    """All of the change or none, and none is lost to another made at the same time. Keep `change` quick."""
    check_changeable(name)
    with _lock():
        return _write(change(FieldGuide(name) if create and not stored_name(name) else open_guide(name)))


def save_new_guide(guide: FieldGuide, name: str) -> FieldGuide:
    check_name(name, "guide")
    with _lock():
        if holder := stored_name(name):
            raise UserError(f"A guide named {holder} exists already. Choose another name.")
        return _write(replace(guide, name=name))


def copy_guide(name: str, new_name: str) -> FieldGuide:
    return save_new_guide(open_guide(name), new_name)


def remove_guide(name: str) -> None:
    """A damaged guide can be removed too."""
    check_changeable(name)
    with _lock():
        _file(existing_name(name)).unlink()


@cache
def _cub() -> FieldGuide:
    classes = read_split(built_in(next(iter(BUILT_IN)))).classes
    return FieldGuide(CUB, tuple(Species(species_name(own), built_in=own) for own in classes))


@lru_cache(maxsize=4)
def _read(file: Path, version: tuple[int, ...]) -> FieldGuide:
    guide = from_bytes(file.read_bytes(), f"The guide {file.stem}", f"Restore {file}, or remove the guide.")
    return replace(guide, name=file.stem)


def _write(guide: FieldGuide) -> FieldGuide:
    write_bytes(_file(guide.name), to_bytes(guide), durable=True)
    _read.cache_clear()
    return open_guide(guide.name)


def _folder() -> Path:
    return workspace() / "guides"


def _file(name: str) -> Path:
    return _folder() / f"{name}{SUFFIX}"


def _lock() -> BaseFileLock:
    _folder().mkdir(parents=True, exist_ok=True)
    return FileLock(workspace() / "guides.lock")
