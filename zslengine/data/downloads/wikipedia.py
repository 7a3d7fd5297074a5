"""Ask Wikipedia's API for one whole article at a time, within its rate limit."""

import re
import time
from typing import Any

from pydantic import BaseModel

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.data.downloads import web
from zslengine.data.downloads.origins import WIKIPEDIA, on_mirror

SECONDS_BETWEEN_REQUESTS = 0.4  # the reported limit is 200 a minute
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "prop": "extracts|pageprops|info",
    "explaintext": "1",
    "redirects": "1",
    "maxlag": "5",
}


class Page(BaseModel):
    title: str  # after redirects
    revision: int
    text: str
    description: str  # such as "Species of bird"; may be empty
    is_disambiguation: bool


def checked_contact(contact: str) -> str:
    contact = contact.strip()
    if not (contact.isascii() and re.fullmatch(r"[^\s()@]+@[\w.-]+\.\w+|https?://[^\s()]+", contact)):
        raise UserError(
            "Wikipedia asks who is downloading. Give your own email address or web page as the contact, in ASCII."
        )
    return contact


class Wikipedia:
    def __init__(self, contact: str, mirror: str | None, progress: Progress) -> None:
        self._url = on_mirror(mirror or WIKIPEDIA, "w/api.php")
        self._session = web.open_session(checked_contact(contact))
        self._progress = progress
        self._next_request = 0.0

    def close(self) -> None:
        self._session.close()

    def page(self, title: str) -> Page | None:
        """None if no article has that title, or none can."""
        time.sleep(max(0, self._next_request - time.monotonic()))
        response = web.get(self._session, self._url, self._progress, params=_QUERY | {"titles": title})
        self._next_request = time.monotonic() + SECONDS_BETWEEN_REQUESTS
        host = web.host(self._url)
        if not response.ok:
            raise UserError(f"{host} refused with status {response.status_code}. Check the contact, or try later.")
        try:
            answer = response.json()
            if "error" in answer:
                raise UserError(f"{host} answered with the error {answer['error']['code']!r}. Try again later.")
            return _page(answer["query"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UserError(
                f"{host} did not answer as Wikipedia's API does. Check for a proxy or a network's sign-in page."
            ) from error


def _page(query: dict[str, Any]) -> Page | None:
    # A title on another wiki, such as "fr:Cardinal", has no entry at all.
    page = next(iter(query.get("pages", [])), None)
    if page is None or page.get("missing") or page.get("invalid") or page["ns"] != 0:
        return None
    properties = page.get("pageprops", {})
    return Page(
        title=page["title"],
        revision=page["lastrevid"],
        text=page["extract"],
        description=properties.get("wikibase-shortdesc", ""),
        is_disambiguation="disambiguation" in properties,
    )
