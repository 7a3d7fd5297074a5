"""From an address to a checked, unpacked folder, which appears whole or not at all."""

import hashlib
import shutil
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.core.progress import SILENT, Progress
from zslengine.core.sources import remember_source
from zslengine.data.downloads.locking import sole_writer
from zslengine.data.downloads.origins import Archive, on_mirror
from zslengine.data.downloads.transfer import download_file
from zslengine.data.downloads.unpacking import BadArchiveError, unpack


def fetch_archive(archive: Archive, into: Path, *, mirror: str | None = None, progress: Progress = SILENT) -> Path:
    """The unpacked folder, to which the app is pointed. One that is there already is left as it is."""
    url = on_mirror(mirror, archive.file_name) if mirror else archive.url
    folder = into / archive.root
    with sole_writer(folder):
        if not archive.is_unpacked_in(into):
            if folder.exists():
                raise UserError(f"{folder} exists but lacks some of {archive.title}'s files. Move it away first.")
            _fetch(archive, url, into, progress)
    remember_source(archive.source, folder / archive.source_folder)
    return folder


def _fetch(archive: Archive, url: str, into: Path, progress: Progress) -> None:
    scratch = into / f".{archive.root}.partial"  # beside the destination, so that a rename can finish the job
    scratch.mkdir(exist_ok=True)
    supplied = into / archive.file_name
    file = supplied if supplied.is_file() else scratch / archive.file_name
    if not file.exists():
        progress.advance(f"Asking for {archive.file_name}")
        download_file(url, file, progress, checked_later=archive.md5 is not None)
    try:
        _require_checksum(archive, file, progress)
        _unpack_whole(archive, file, scratch / "unpacked", progress).rename(into / archive.root)
    except BadArchiveError as error:
        shutil.rmtree(scratch)
        remedy = (
            f"Replace or delete {supplied}" if file == supplied else "It was discarded; try again, or use a mirror."
        )
        raise UserError(f"{error} {remedy}") from error
    shutil.rmtree(scratch)


def _require_checksum(archive: Archive, file: Path, progress: Progress) -> None:
    if archive.md5 is None:
        return
    progress.advance(f"Checking {file.name}")
    with file.open("rb") as content:
        found = hashlib.file_digest(content, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if found != archive.md5:
        raise BadArchiveError(f"{file.name} has the checksum {found}, where {archive.md5} is published.")


def _unpack_whole(archive: Archive, file: Path, staging: Path, progress: Progress) -> Path:
    shutil.rmtree(staging, ignore_errors=True)  # left by an interrupted attempt
    unpack(file, staging, progress)
    root = staging / archive.root
    if lacking := [landmark for landmark in archive.landmarks if not (root / landmark).is_file()]:
        raise BadArchiveError(f"{file.name} lacks {some(f'{archive.root}/{name}' for name in lacking)}.")
    # CUB's attributes.txt lies beside its folder.
    for loose in list(staging.iterdir()):
        if loose.is_file() and not (root / loose.name).exists():
            loose.rename(root / loose.name)
    return root
