"""Ask a server politely: say who is asking, and wait when told to."""

import math
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from zslengine.core.errors import UserError, first_line
from zslengine.core.progress import Progress

ATTEMPTS = 6
RECONNECTIONS = 3
TIMEOUT_SECONDS = 30
FIRST_WAIT_SECONDS = 5.0  # the least that Wikimedia asks for after a refusal
LONGEST_WAIT_SECONDS = 600
RECONNECTING = Retry(total=RECONNECTIONS, backoff_factor=1)
_BUSY = (429, 500, 502, 503, 504)


def open_session(contact: str | None = None) -> requests.Session:
    session = requests.Session()
    operator = f" ({contact})" if contact else ""
    session.headers["User-Agent"] = f"zslengine/{version('zslengine')}{operator} requests/{requests.__version__}"
    return session


def get(
    session: requests.Session,
    url: str,
    progress: Progress,
    *,
    params: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    stream: bool = False,
) -> requests.Response:
    """The first answer that is not "try later". Its status is the caller's to judge."""
    ask = partial(session.get, url, params=params, headers=headers, stream=stream, timeout=TIMEOUT_SECONDS)
    for attempt in range(ATTEMPTS):
        response = _connected(ask, url, progress)
        # MediaWiki reports lag with status 200.
        if response.status_code not in _BUSY and response.headers.get("MediaWiki-API-Error") != "maxlag":
            return response
        response.close()
        seconds = max(_retry_after(response), FIRST_WAIT_SECONDS * 2**attempt)
        if seconds > LONGEST_WAIT_SECONDS:
            raise UserError(f"{host(url)} asks for a pause of {math.ceil(seconds / 60)} minutes. Try again after that.")
        if attempt < ATTEMPTS - 1:
            progress.advance(
                f"Waiting {seconds:.0f} s, since {host(url)} is busy. Retry {attempt + 1} of {ATTEMPTS - 1}"
            )
            time.sleep(seconds)
    raise UserError(f"{host(url)} was busy {ATTEMPTS} times in a row. Try again later; what has arrived is kept.")


def host(url: str) -> str:
    return urlsplit(url).hostname or url


def _connected(ask: Callable[[], requests.Response], url: str, progress: Progress) -> requests.Response:
    """The session could retry by itself, but would not tell the user why nothing moves."""
    retry = RECONNECTING
    while True:
        try:
            return ask()
        except requests.RequestException as error:
            fault = f"{host(url)} cannot be reached ({_root_cause(error)})."
            try:
                retry = retry.increment(url=url, error=error)
            except MaxRetryError:
                raise UserError(f"{fault} Check the connection and try again.") from error
        progress.advance(f"{fault} Retry {len(retry.history)} of {RECONNECTIONS}")
        retry.sleep()


def _retry_after(response: requests.Response) -> float:
    try:
        return RECONNECTING.parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return first_line(error)
