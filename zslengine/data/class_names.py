"""Tell which class a name means, however it is spelt, without ever taking two classes for one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain

_NUMBER = re.compile(r"(\d{1,9})\.(?=\D)")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff\u00ad]")
# Signs at the end of a name or between digits carry meaning: C and C++, A and A-, 1.5 and 15.
_PUNCTUATION = re.compile(r"['\u2019()]|(?<=\D)[.,]|(?<=\w)[-+/:\u2010-\u2014](?=[^\W\d])|(?<=[^\W\d])-(?=\d)")


def tidy(name: str) -> str:
    """macOS stores an accent apart from its letter, where spreadsheets join the two."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def spelling(name: str) -> str:
    """The same for names that differ in case, or in spaces for underscores."""
    return tidy(tidy(name).casefold().replace("_", " "))


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (spelling(name), name))


class ClassNames:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_words: dict[str, list[str]] = defaultdict(list)
        self._by_spelling: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self.add(name)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._by_spelling.values())

    def __len__(self) -> int:
        return sum(map(len, self._by_spelling.values()))

    def add(self, name: str) -> None:
        self._by_spelling[spelling(name)].append(name)
        self._by_words[_number_and_words(name)[1]].append(name)

    def meant_by(self, written: str) -> list[str]:
        """The classes that fit best: exactly, else in spelling, else but for punctuation or a leading number."""
        alike = self._by_spelling.get(spelling(written), [])
        if alike:
            return [name for name in alike if tidy(name) == tidy(written)] or list(alike)
        number, words = _number_and_words(written)
        numbers = {name: _number_and_words(name)[0] for name in self._by_words.get(words, [])}
        return [name for name, other in numbers.items() if number == other or None in (number, other)]


def with_suggestion(name: str, others: Iterable[str]) -> str:
    spellings = {spelling(other): other for other in others}
    close = get_close_matches(spelling(name), spellings, n=1, cutoff=0.75)
    return f"{name} (is it {spellings[close[0]]}?)" if close else name


def _number_and_words(name: str) -> tuple[int | None, str]:
    words = spelling(name)
    if (whole := words.removesuffix(".0")).isdecimal():  # pandas turns 7 into 7.0
        return None, whole.lstrip("0")  # and a spreadsheet 007 into 7
    numbered = _NUMBER.match(words)
    words = _PUNCTUATION.sub("", words[numbered.end() :] if numbered else words)
    return int(numbered[1]) if numbered else None, re.sub(r"(?<!\d) | (?!\d)", "", words)
