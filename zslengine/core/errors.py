"""The one error that users are meant to read."""

from collections.abc import Iterable


class UserError(Exception):
    """Input that cannot be used. The message is one line, with the cause and the remedy."""


def some(names: Iterable[object], limit: int = 3) -> str:
    """Name the first few offenders, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
