"""Download one large file, continuing where an earlier attempt stopped."""

import re
import shutil
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3

from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.core.progress import Progress
from zslengine.data.downloads import web

MEGABYTE = 10**6
CHUNK_BYTES = 2**16


def download_file(url: str, target: Path, progress: Progress, *, checked_later: bool) -> None:
    """`target` appears only when whole. `checked_later` says that a checksum will catch a wrong join."""
    partial, version_file = (target.with_name(target.name + suffix) for suffix in (".part", ".version"))
    furthest = setbacks = 0
    with web.open_session() as session:
        while setbacks < web.ATTEMPTS:
            version = version_file.read_bytes().decode("latin-1") if version_file.exists() else ""
            # With neither a version nor a checksum, the halves of two different files could be joined unnoticed.
            start = _size(partial) if version or checked_later else 0
            with web.get(session, url, progress, headers=_headers(start, version), stream=True) as response:
                if start and _cannot_continue(response, start):
                    partial.unlink()
                else:
                    _require_file(response, url)
                    if response.status_code == HTTPStatus.OK:  # the whole file, whatever was asked for
                        partial.unlink(missing_ok=True)
                        write_bytes(version_file, _version(response).encode("latin-1"))
                    if _append(response, partial, f"Downloading {target.name} (MB)", progress):
                        partial.replace(target)
                        return
            # A connection that drops often still gets there, as long as each try gets further.
            setbacks = 0 if _size(partial) > furthest else setbacks + 1
            furthest = max(furthest, _size(partial))
            if setbacks < web.ATTEMPTS:
                stall = f"{target.name} stalled at {_size(partial) // MEGABYTE:,} MB"
                progress.advance(f"{stall}. Retry {setbacks + 1} of {web.ATTEMPTS}")
    raise UserError(f"The connection to {web.host(url)} keeps breaking. Try again later; what has arrived is kept.")


def require_room(folder: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise UserError(
            f"{size // MEGABYTE:,} MB are needed in {folder}, and {free // MEGABYTE:,} MB are free. "
            "Make room, or choose another folder."
        )


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _headers(start: int, version: str) -> dict[str, str]:
    headers = {"Accept-Encoding": "identity"}  # ranges must count the file's own bytes
    if start:
        headers["Range"] = f"bytes={start}-"
        if version:
            headers["If-Range"] = version
    return headers


def _version(response: requests.Response) -> str:
    tag = response.headers.get("ETag", "")
    # If-Range takes no weak tags.
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _cannot_continue(response: requests.Response, start: int) -> bool:
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        return response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
    span = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
    return span is None or int(span[1]) != start or int(span[2]) + 1 != int(span[3])


def _require_file(response: requests.Response, url: str) -> None:
    if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        answer = f"status {response.status_code}"
    elif response.headers.get("Content-Type", "").startswith("text/html"):
        answer = "a web page"
    else:
        return
    raise UserError(
        f"{url} answered with {answer} in place of the file. "
        "Get it with a browser, put it in the downloads folder and try again."
    )


def _append(response: requests.Response, partial: Path, stage: str, progress: Progress) -> bool:
    """False if the connection broke before the end."""
    remaining = response.raw.length_remaining
    require_room(partial.parent, remaining or 0)
    total = _size(partial) + remaining if remaining else 0
    with partial.open("ab") as file:
        try:
            # Some servers label a .tgz as gzip-encoded; the checksum is that of the compressed bytes.
            for chunk in response.raw.stream(CHUNK_BYTES, decode_content=False):
                file.write(chunk)
                progress.advance(stage, file.tell() // MEGABYTE, total // MEGABYTE)
        except urllib3.exceptions.HTTPError:
            return False
    return True
