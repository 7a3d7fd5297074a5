"""Take a collaborator's pack into the workspace: all of it or, on any doubt, none."""

import hashlib
import json
import os
import shutil
import stat
import zipfile
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

from zslengine.core.errors import UserError, first_line, some
from zslengine.jobs.sweeps import Membership, rejoin
from zslengine.manage.dependencies import dependency_hashes
from zslengine.manage.editing import staging
from zslengine.manage.packs.validation import check_backbones, validate_run
from zslengine.manage.packs.writing import INDEX, MAX_GIGABYTES, PACK_FORMAT, Index, is_shared, shared_manifest
from zslengine.store.catalogue import check_free, finished_runs, free_name, names_lock, runs_folder
from zslengine.store.names import check_name, folded
from zslengine.store.run import RunFolder

MAX_RUNS = 8
MAX_TEXT_MEGABYTES = 100
REMEDY = "Ask for a new one from `zsl pack`."
# RuntimeError stands for encrypted members, newer zip features and JSON nested too deeply.
_READING_ERRORS = (zipfile.BadZipFile, EOFError, ValueError, LookupError, TypeError, RuntimeError, OverflowError)


class ImportedRun(NamedTuple):
    packed_as: str
    run: RunFolder
    is_new: bool  # otherwise the workspace had it, and `run` is that one

    def __str__(self) -> str:
        renamed = f" as {self.run.name}" if self.run.name != self.packed_as else ""
        return f"Imported {self.packed_as}{renamed}." if self.is_new else f"{self.packed_as} is here already{renamed}."


def import_pack(file: BinaryIO, name: str | None = None, allowed_backbones: Collection[str] = ()) -> list[ImportedRun]:
    """The packed run comes first. Without a `name`, one that is taken gets a number."""
    if name is not None:
        check_free(name)
    with staging() as folder:
        packed, sweeps = _unpack_checked(file, folder)
        with names_lock():
            twins = {run: _twin(run, exact=run == packed[0]) for run in packed}
            if name is not None:
                check_free(name)
                twins[packed[0]] = None
            new = [run for run in packed if twins[run] is None]
            check_backbones(new, allowed_backbones)
            for run in new:
                if run.name in sweeps:
                    rejoin(run, sweeps[run.name])
            moved = _move_in(new, {packed[0]: name} if name else {})
    return [ImportedRun(run.name, twins[run] or moved[run], run in moved) for run in packed]


def check_pack(file: BinaryIO) -> None:
    """All that any workspace would check. Whether to trust a backbone is each one's own affair."""
    with staging() as folder:
        _unpack_checked(file, folder)


def _unpack_checked(file: BinaryIO, folder: Path) -> tuple[list[RunFolder], dict[str, Membership]]:
    packed, sweeps = _unpack(file, folder)
    for run in packed:
        validate_run(run, sweeps.get(run.name))
    _check_whole(packed)
    return packed, sweeps


def _unpack(file: BinaryIO, folder: Path) -> tuple[list[RunFolder], dict[str, Membership]]:
    size = file.seek(0, os.SEEK_END)
    if size > (MAX_GIGABYTES + 0.1) * 10**9:  # with room for the index
        raise UserError(f"The file is over the limit of {MAX_GIGABYTES} GB for a pack. {REMEDY}")
    try:
        with zipfile.ZipFile(file) as pack:
            index = _read_index(pack, size)
            for run, files in index.runs.items():
                (folder / run).mkdir()
                for name, digest in files.items():
                    _extract(pack, f"{run}/{name}", folder / run / name, digest)
    except _READING_ERRORS as error:
        raise UserError(f"The file is not a pack, or is damaged ({first_line(error)[:100]!r}). {REMEDY}") from error
    return [RunFolder(folder / run) for run in index.runs], index.sweeps


def _read_index(pack: zipfile.ZipFile, size: int) -> Index:
    """The names in the zip are only ever compared with the index, whose own are checked before they touch the disk."""
    members = pack.infolist()
    if INDEX not in pack.namelist():
        raise UserError(f"The file is a zip with no {INDEX}, so it is not a pack. {REMEDY}")
    is_stored = all(member.compress_type == zipfile.ZIP_STORED for member in members)
    if not is_stored or sum(member.file_size for member in members) > size:
        raise UserError(f"The file would unpack to more than its size, which no pack does. {REMEDY}")
    for member in members:
        if not 0 <= member.header_offset < size:
            raise zipfile.BadZipFile("a file lies outside it")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
            raise UserError(f"The pack's {member.filename[:80]!r} is not a plain file. {REMEDY}")
        if not member.filename.endswith(".safetensors") and member.file_size > MAX_TEXT_MEGABYTES * 10**6:
            raise UserError(f"The pack's {member.filename[:80]!r} is over {MAX_TEXT_MEGABYTES} MB. {REMEDY}")

    stored = json.loads(pack.read(INDEX))
    if stored["format"] > PACK_FORMAT:
        raise UserError(f"The pack has the newer format {stored['format']}. Update zslengine.")
    index = Index.model_validate(stored)
    if not 0 < len({folded(run) for run in index.runs}) == len(index.runs) <= MAX_RUNS:
        raise UserError(f"A pack holds from 1 to {MAX_RUNS} runs with distinct names, and this does not. {REMEDY}")
    for run in index.runs:
        check_name(run)
    listed = {f"{run}/{name}": name for run, files in index.runs.items() for name in files}
    present = [member.filename for member in members if member.filename != INDEX]
    if unknown := [repr(name[:80]) for name in present if not is_shared(listed.get(name, ""))]:
        raise UserError(f"The pack holds {some(unknown)}, which is no part of a run. {REMEDY}")
    if sorted(pack.namelist()) != sorted([INDEX, *listed]):
        raise UserError(f"The pack lacks a file that it lists, or has one twice. {REMEDY}")
    return index


def _extract(pack: zipfile.ZipFile, member: str, target: Path, digest: str) -> None:
    with pack.open(member) as source, target.open("x+b") as copy:
        shutil.copyfileobj(source, copy)
        copy.seek(0)
        if hashlib.file_digest(copy, "sha256").hexdigest() != digest:
            raise UserError(f"The pack's {member} has changed since it was packed. {REMEDY}")


def _check_whole(packed: list[RunFolder]) -> None:
    """A pack brings what its run needs, and nothing besides."""
    by_content = {run.manifest.content_hash: run for run in reversed(packed)}
    for run in (reached := packed[:1]):
        for needed in dependency_hashes(run):
            if needed not in by_content:
                raise UserError(f"The pack lacks a run that {run.name} was trained on. {REMEDY}")
            if by_content[needed] not in reached:
                reached.append(by_content[needed])
    if extra := [run.name for run in packed if run not in reached]:
        raise UserError(f"The pack holds {some(extra)}, which {packed[0].name} does not need. {REMEDY}")


def _twin(run: RunFolder, *, exact: bool) -> RunFolder | None:
    """Any run with the same content serves those that need it. Other seeds or settings can give the same, though."""
    for own in finished_runs(run.manifest.method):
        if own.manifest.content_hash == run.manifest.content_hash and (
            not exact or shared_manifest(own) == shared_manifest(run)
        ):
            return own
    return None


def _move_in(runs: list[RunFolder], names: dict[RunFolder, str]) -> dict[RunFolder, RunFolder]:
    """What a run needs goes in before it does, and a failure takes all back."""
    moved = {}
    with ExitStack() as undo:
        for run in reversed(runs):
            name = names.get(run) or free_name(run.name, avoid=names.values())
            moved[run] = RunFolder(run.folder.rename(runs_folder() / name))
            undo.callback(moved[run].folder.rename, run.folder)
        undo.pop_all()
    return moved
