"""Names come from other people's files, and a terminal would obey the control characters in them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

# All but tabs and line ends; and the marks that reverse the text after them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
# How a progress bar's own writes begin.
_REDRAWING = re.compile(r"\r|(?:\x1b\[A)+$")


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


@contextmanager
def plain_output() -> Iterator[None]:
    with redirect_stdout(_Escaping(sys.stdout)), redirect_stderr(_Escaping(sys.stderr, has_bars=True)):
        yield


class _Escaping:
    def __init__(self, stream: TextIO, *, has_bars: bool = False) -> None:
        self._stream, self._has_bars = stream, has_bars

    def write(self, text: str) -> int:
        kept = redrawing.end() if self._has_bars and (redrawing := _REDRAWING.match(text)) else 0
        self._stream.write(text[:kept] + escaped(text[kept:]))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def isatty(self) -> bool:
        """So that libraries leave out their colours, which would be spelt out."""
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
