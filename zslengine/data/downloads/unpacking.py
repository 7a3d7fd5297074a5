"""Unpack plain files and folders, and nothing that could reach outside the destination."""

import gzip
import stat
import tarfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from zslengine.core.errors import UserError, first_line
from zslengine.core.progress import Progress
from zslengine.data.downloads.transfer import MEGABYTE, require_room


class BadArchiveError(UserError):
    """The fault is the archive's, and not the machine's, so keeping it would not help."""


def unpack(archive: Path, destination: Path, progress: Progress) -> None:
    destination.mkdir()
    unpack_kind = _unpack_zip if archive.suffix == ".zip" else _unpack_tar
    try:
        unpack_kind(archive, destination, f"Unpacking {archive.name} (MB)", progress)
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadArchiveError(f"{archive.name} is damaged ({first_line(error)}).") from error


def _unpack_tar(archive: Path, destination: Path, stage: str, progress: Progress) -> None:
    if not hasattr(tarfile, "data_filter"):
        raise UserError(f"This Python cannot unpack {archive.name} safely. Update it to 3.11.4 or later.")
    with archive.open("rb") as file, tarfile.open(fileobj=file) as tar:
        for member in tar:
            _require_safe(archive, member.name, is_plain=member.isfile() or member.isdir())
            require_room(destination, member.size)
            tar.extract(member, destination, filter="data")
            progress.advance(stage, file.tell() // MEGABYTE, archive.stat().st_size // MEGABYTE)


def _unpack_zip(archive: Path, destination: Path, stage: str, progress: Progress) -> None:
    with zipfile.ZipFile(archive) as zipped:
        done, total = 0, sum(member.file_size for member in zipped.infolist())
        require_room(destination, total)
        for member in zipped.infolist():
            _require_safe(archive, member.filename, is_plain=not stat.S_ISLNK(member.external_attr >> 16))
            zipped.extract(member, destination)
            done += member.file_size
            progress.advance(stage, done // MEGABYTE, total // MEGABYTE)


def _require_safe(archive: Path, name: str, *, is_plain: bool) -> None:
    """The libraries would quietly rename some of these, but no genuine archive has any."""
    path = PureWindowsPath(name)  # reads both kinds of slash, and drive letters
    if not is_plain or path.anchor or ".." in path.parts:
        raise BadArchiveError(f"{archive.name} holds {name[:80]!r}, which is not a plain file inside its folder.")
