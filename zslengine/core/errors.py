"""The one error that users are meant to read, and plain words for the others."""

import errno
import json
import re
import socket
import ssl
from collections.abc import Iterable

from pydantic import ValidationError

# What is wrong with a file, and the remedy.
_FILE_FAULTS = {
    errno.ENOENT: ("does not exist", "Check the path."),
    errno.EACCES: ("is closed to your account", "Check its permissions, or choose another place."),
    errno.EPERM: ("is closed to your account", "Check its permissions, or choose another place."),
    errno.EISDIR: ("is a folder", "Give a file's name."),
    errno.ENOTDIR: ("has a file where a folder should be", "Check the path."),
    errno.EEXIST: ("is in the way", "Move it, or choose another name."),
    errno.EROFS: ("is on a read-only disk", "Choose another place."),
    errno.ENOSPC: ("does not fit on its disk", "Make room, and try again."),
    errno.EDQUOT: ("does not fit in your disk quota", "Make room, and try again."),
    errno.ENAMETOOLONG: ("has too long a name", "Shorten it."),
}
_CONNECTION_FAULTS = {
    socket.gaierror: "no such host was found",
    TimeoutError: "it did not answer in time",
    ConnectionRefusedError: "the connection was refused",
    ConnectionError: "the connection broke",
    ssl.SSLCertVerificationError: "its certificate is not trusted",
    ssl.SSLError: "no secure connection could be made",
}
# What a value should be, by the type of pydantic's error. The braces take the error's context.
_WANTED = {
    "int_": "a whole number",
    "float_": "a number",
    "finite_number": "a finite number",
    "bool_": "true or false",
    "string_type": "text",
    "path_type": "a path",
    "literal_error": "{expected}",
    "greater_than_equal": "at least {ge}",
    "greater_than": "more than {gt}",
    "less_than_equal": "at most {le}",
    "less_than": "less than {lt}",
}
_ERROR_NUMBER = re.compile(r"\[(?:Errno|WinError) -?\d+\] | \(os error \d+\)")


class UserError(Exception):
    """Input that cannot be used. The message is one line, with the cause and the remedy."""


def some(names: Iterable[object], limit: int = 3) -> str:
    """Name the first few offenders, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def first_line(error: BaseException) -> str:
    """The cause in plain words, to stand within a sentence."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        item = ".".join(map(str, fault["loc"])) or "its content"
        if fault["type"] == "value_error":  # worded by a check of our own
            return str(fault["ctx"]["error"])
        if fault["type"] == "missing":
            return f"{item} is missing"
        return f"{item} is not {_wanted(error) or 'valid'}"
    if isinstance(error, json.JSONDecodeError):
        return f"line {error.lineno} is not JSON"
    if isinstance(error, UnicodeDecodeError):
        return f"it is not {error.encoding.upper()} text"
    if isinstance(error, KeyError) and error.args:
        return f"{error.args[0]!r} is missing"
    if isinstance(error, OSError) and error.filename is not None:
        known = _FILE_FAULTS.get(error.errno or 0)
        return f"{error.filename} {known[0] if known else f'cannot be used: {str(error.strerror).lower()}'}"
    for kind, words in _CONNECTION_FAULTS.items():
        if isinstance(error, kind):
            return words
    return _ERROR_NUMBER.sub("", next(iter(str(error).strip().splitlines()), type(error).__name__))


def message_of(error: Exception) -> str:
    """The cause and the remedy, to stand alone."""
    if isinstance(error, UserError):
        return str(error)
    _, remedy = _FILE_FAULTS.get(getattr(error, "errno", 0), ("", "Mend that, and try again."))
    return f"{first_line(error).rstrip('.')}. {remedy}"


def refusal(error: ValidationError, hint: str = "") -> UserError:
    """Of a value that the user gave."""
    fault = error.errors()[0]
    said = fault["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ").rstrip(".")
    if not fault["loc"]:  # an added method may check several at once
        return UserError(f"These settings do not go together: {said}.")
    key = fault["loc"][0]
    if fault["type"] == "missing":
        return UserError(f"{key} has no default. Give it a value.")
    if fault["input"] == "":
        return UserError(f"{key} has an empty value. Fill it in, or remove the extra comma.")
    reason = f"It must be {wanted}" if (wanted := _wanted(error)) else said[:1].upper() + said[1:]
    return UserError(f"{key} cannot be {fault['input']!r}. {reason}.{hint}")


def _wanted(error: ValidationError) -> str | None:
    fault = error.errors()[0]
    words = next((words for kind, words in _WANTED.items() if fault["type"].startswith(kind)), None)
    context = {key: f"{own:.10g}" if isinstance(own, float) else own for key, own in fault.get("ctx", {}).items()}
    return words and words.format(**context)
