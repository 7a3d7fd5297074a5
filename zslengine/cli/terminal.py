"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import os
import sys
from typing import Self

from tqdm import tqdm

from zslengine.core.errors import UserError
from zslengine.core.progress import Progress


def confirm(question: str) -> None:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
        raise UserError("Nothing was deleted. Answer y, or add --yes.")


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        if self._bar is None or self._bar.desc != stage or done < self._bar.n or total != (self._bar.total or 0):
            self._close()
            self._bar = tqdm(
                desc=stage,
                total=total or None,
                initial=done,
                mininterval=0.2 if os.isatty(2) else 30,
                bar_format=None if total else "{desc} [{elapsed}]",
            )
        self._bar.update(done - self._bar.n)

    def warn(self, note: str) -> None:
        self._close()
        print(f"note: {note}", file=sys.stderr)

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
