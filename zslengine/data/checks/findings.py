"""What is amiss in a data folder. Readers collect these, so that a user hears of every problem at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from zslengine.core.errors import UserError, some

Kind = Literal["layout", "table", "features", "unmatched", "unreadable", "duplicate", "split", "articles", "method"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    blocks: bool  # whether training refuses to start
    cause: str
    remedy: str = ""
    items: Sequence[str] = ()  # every row, class or file that it concerns

    @property
    def heading(self) -> str:
        return f"{self.cause}. {self.remedy}".strip()

    @property
    def line(self) -> str:
        return f"{self.cause}: {some(self.items)}. {self.remedy}".strip() if self.items else self.heading


class Findings(list[Finding]):
    def __init__(self) -> None:
        super().__init__()
        self.understood: list[str] = []  # how each file was read, so that a wrong reading shows

    def tell(self, reading: str) -> None:
        self.understood.append(_printable(reading))

    def refuse(self, kind: Kind, cause: str, remedy: str, items: Iterable[str] | None = None) -> None:
        """Nothing is added for an empty list of items."""
        self._add(kind, True, cause, remedy, items)

    def note(self, kind: Kind, cause: str, items: Iterable[str] | None = None) -> None:
        self._add(kind, False, cause, "", items)

    def note_with_count(self, kind: Kind, cause: str, items: Sequence[str]) -> None:
        self.note(kind, f"{cause} ({len(items):,})", items)

    @contextmanager
    def catching(self, kind: Kind) -> Iterator[None]:
        """One file that cannot be read must not hide what is wrong with the others."""
        try:
            yield
        except UserError as error:
            self.refuse(kind, str(error).removesuffix("."), "")

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self if finding.blocks]

    @property
    def notes(self) -> list[str]:
        return [finding.line for finding in self if not finding.blocks]

    def raise_errors(self, folder: Path) -> None:
        if errors := self.errors:
            first = errors[0].line if str(folder) in errors[0].line else f"{folder}: {errors[0].line}"
            more = len(errors) > 1 or len(errors[0].items) > 3
            raise UserError(first + (" `zsl data check` lists every problem." if more else ""))

    def _add(self, kind: Kind, blocks: bool, cause: str, remedy: str, items: Iterable[str] | None) -> None:
        listed = [_printable(item) for item in items or ()]
        if listed or items is None:
            self.append(Finding(kind, blocks, _printable(cause), remedy, listed))


def _printable(text: str) -> str:
    """A file's name may hold a line break, a terminal's escape code or bytes of no encoding."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
