"""Sample birds: photos of Wikimedia Commons, fetched with their credits and kept in the workspace."""

import csv
import json
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests
from bs4 import BeautifulSoup
from pydantic import BaseModel, ValidationError

from zslengine.core.errors import UserError, some
from zslengine.core.files import write_bytes, write_json
from zslengine.core.workspace import bundled
from zslengine.data.downloads import web
from zslengine.data.downloads.origins import COMMONS, default_folder, on_mirror
from zslengine.data.photos import decode_photo

# Someone is waiting at a page, so nothing is retried.
TIMEOUT_SECONDS = 10
MOST_BYTES = 10**7
LONGEST_CREDIT = 200
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiextmetadatafilter": "Artist|LicenseShortName",
    "iiurlwidth": "960",  # one of the standard widths, which Commons has ready
}


class Credit(BaseModel):
    """Plain text."""

    author: str
    licence: str


@dataclass(frozen=True)
class SampleBird:
    title: str  # its species
    file: str  # its name on Commons

    @property
    def page(self) -> str:
        """Which has the full credit and the licence's terms."""
        return f"{COMMONS}/wiki/File:{quote(self.file.replace(' ', '_'))}"

    @property
    def photo(self) -> Path:
        return default_folder() / "samples" / f"{self.title.lower().replace(' ', '-')}.jpg"

    def credit(self) -> Credit | None:
        """None until both it and the photo are in the workspace."""
        with suppress(OSError, ValidationError):
            if self.photo.is_file():
                return Credit.model_validate_json(self.photo.with_suffix(".json").read_bytes())
        return None


@cache
def samples() -> dict[str, SampleBird]:
    """By title. They are few, since Wikimedia may allow a program that gives no contact only ten requests a minute."""
    lines = (bundled("assets") / "sample_birds.csv").read_text(encoding="utf-8").splitlines()
    return {title: SampleBird(title, file) for title, file in csv.reader(lines[1:])}


def fetch_samples(wanted: Sequence[SampleBird], mirror: str | None = None) -> None:
    """One request gets all the credits. What arrives before a failure is kept."""
    if not wanted:
        return
    api, lacking = on_mirror(mirror or COMMONS, "w/api.php"), []
    headers = {"User-Agent": web.open_session().headers["User-Agent"]}
    answer = _get(api, headers, _QUERY | {"titles": "|".join(f"File:{sample.file}" for sample in wanted)})
    found = _files(answer, web.host(api))
    for sample in wanted:
        if sample.file not in found:
            lacking.append(sample.title)
            continue
        url, credit = found[sample.file]
        if web.host(url) != web.host(api) and not web.host(url).endswith(".wikimedia.org"):
            raise UserError(f"{web.host(api)} points to a photo on {web.host(url)}, which is not Wikimedia's.")
        content = _get(url, headers)
        try:
            decode_photo(content)
        except UserError as error:
            raise UserError(f"What {web.host(url)} sent for the {sample.title} is no photo. Try again.") from error
        write_bytes(sample.photo, content)
        write_json(sample.photo.with_suffix(".json"), credit.model_dump() | {"source": sample.page})
    if lacking:
        raise UserError(f"Commons no longer has a photo with a licence for {some(lacking)}. Choose another sample.")


def _get(url: str, headers: dict[str, Any], parameters: dict[str, str] | None = None) -> bytes:
    host, content = web.host(url), b""
    try:
        with requests.get(url, parameters, headers=headers, timeout=TIMEOUT_SECONDS, stream=True) as response:
            if not response.ok:
                reason = (
                    "is busy" if response.status_code in (429, 503) else f"refused with status {response.status_code}"
                )
                raise UserError(f"{host} {reason}. Try again in a minute.")
            for piece in response.iter_content(2**18):
                if len(content := content + piece) > MOST_BYTES:
                    raise UserError(f"{host} sent over {MOST_BYTES // 10**6} MB, which is too much for a sample.")
    except requests.RequestException as error:
        raise UserError(
            f"{host} cannot be reached. Sample birds need a network once; check the connection and try again."
        ) from error
    return content


def _files(answer: bytes, host: str) -> dict[str, tuple[str, Credit]]:
    """Each licensed file's address and credit, by its name."""
    found = {}
    try:
        for page in json.loads(answer)["query"]["pages"]:
            for info in page.get("imageinfo", []):
                fields = {key: _plain(field["value"]) for key, field in (info.get("extmetadata") or {}).items()}
                if licence := fields.get("LicenseShortName"):
                    credit = Credit(author=fields.get("Artist") or "an unnamed author", licence=licence)
                    found[page["title"].removeprefix("File:")] = str(info["thumburl"]), credit
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{host} did not answer as Commons does. Check for a proxy or a sign-in page.") from error
    return found


def _plain(html: str) -> str:
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for hidden in soup.select('[style*="display:none"], [style*="display: none"]'):
        hidden.decompose()
    return textwrap.shorten(soup.get_text(), LONGEST_CREDIT, placeholder="…")
