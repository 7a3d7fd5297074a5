"""Who is looking: the owner of this machine, or a visitor."""

import os


def is_visitor() -> bool:
    """`zsl app` decides once for the whole server, so nothing that a browser sends can change the answer."""
    return bool(os.environ.get("ZSL_VISITORS"))
