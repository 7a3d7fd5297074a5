"""Who is looking: the owner of this machine, or a visitor. See docs/share.md."""

import os

from starlette.formparsers import MultiPartParser

from zslengine.core.errors import UserError
from zslengine.core.redaction import without_paths


def is_visitor() -> bool:
    """`zsl app` decides once for the whole server, so nothing that a browser sends can change the answer."""
    return bool(os.environ.get("ZSL_VISITORS"))


def require_owner() -> None:
    if is_visitor():
        raise UserError("Only the owner of this app can do that.")


def for_viewer(text: str) -> str:
    """A visitor learns nothing of the server's folders."""
    return without_paths(text) if is_visitor() else text


def keep_uploads_in_memory() -> None:
    """Streamlit's upload route would pass any file of over a megabyte through a temporary file."""
    MultiPartParser.spool_max_size = 0  # no limit; server.maxUploadSize still caps the request
