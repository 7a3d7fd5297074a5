"""Decode each photo once, to learn whether it can be read and which others show the same."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from safetensors import SafetensorError

from zslengine.core.errors import UserError
from zslengine.core.files import digest_values, read_arrays, write_arrays
from zslengine.core.progress import SILENT, Progress
from zslengine.core.workspace import workspace
from zslengine.data.photos import read_photo

# Raise this whenever decoding or a fingerprint changes.
FORMAT = 1
SIDE = 16
STAGE = "Checking photos"
_DIGEST_BYTES = 16
_BATCH = 64


class Fingerprint(NamedTuple):
    digest: bytes  # of the pixels, so it outlasts a change of name, tags or lossless format
    miniature: bytes  # SIDE x SIDE x RGB, which changes little when a photo is compressed or shrunk


def fingerprints(folder: Path, paths: Sequence[str], progress: Progress = SILENT) -> list[Fingerprint | UserError]:
    """Those of files that have not changed since the last call come from the workspace's cache."""
    entry = workspace() / "cache" / "checks" / f"{digest_values(FORMAT, str(folder.resolve()))[:32]}.safetensors"
    stamps = [_stamp(folder, path) for path in paths]
    stored = _recall(entry)
    results: dict[bytes, Fingerprint | UserError] = {stamp: stored[stamp] for stamp in stamps if stamp in stored}
    wanted = [(stamp, folder / path) for stamp, path in zip(stamps, paths, strict=True) if stamp not in stored]
    try:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:  # few, as a huge photo takes much memory
            for start in range(0, len(wanted), _BATCH):
                progress.advance(STAGE, len(results), len(paths))
                batch, files = zip(*wanted[start : start + _BATCH], strict=True)
                results.update(zip(batch, pool.map(_fingerprint, files), strict=True))
    finally:  # an interrupted check goes on where it stopped
        readable = {stamp: result for stamp, result in results.items() if isinstance(result, Fingerprint)}
        if readable.keys() - stored.keys():
            _remember(entry, readable)
    if wanted:
        progress.advance(STAGE, len(paths), len(paths))
    return [results[stamp] for stamp in stamps]


def digest_of(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]


def _fingerprint(file: Path) -> Fingerprint | UserError:
    if os.path.exists(file) and not os.path.isfile(file):  # noqa: PTH110, PTH113 (Path's raise if access is denied)
        return UserError("It is not a regular file. Move it away.")  # reading a pipe would never end
    try:
        image = read_photo(file).image
    except UserError as error:
        return error
    miniature = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return Fingerprint(digest_of(repr(image.size).encode() + image.tobytes()), miniature.tobytes())


def _stamp(folder: Path, path: str) -> bytes:
    """The change time catches a file that was replaced by one of the same size and date."""
    try:
        status = (folder / path).stat()
    except OSError:
        return digest_of(ascii(path).encode())
    return digest_of(ascii((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())


def _recall(entry: Path) -> dict[bytes, Fingerprint]:
    try:
        arrays = read_arrays(entry)
        rows = zip(arrays["stamps"], arrays["digests"], arrays["miniatures"], strict=True)
        return {stamp.tobytes(): Fingerprint(digest.tobytes(), small.tobytes()) for stamp, digest, small in rows}
    except (OSError, SafetensorError, KeyError, ValueError):
        return {}


def _remember(entry: Path, readable: dict[bytes, Fingerprint]) -> None:
    digests, miniatures = zip(*readable.values(), strict=True)
    columns = {"stamps": tuple(readable), "digests": digests, "miniatures": miniatures}
    arrays = {
        name: np.frombuffer(b"".join(rows), np.uint8).reshape(len(readable), -1) for name, rows in columns.items()
    }
    with suppress(OSError):  # on a full disk the check still holds, and is only slow again next time
        write_arrays(entry, arrays)
