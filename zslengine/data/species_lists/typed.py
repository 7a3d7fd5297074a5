"""Find the names in a line that has no column heading to say which is which."""

import re
from collections.abc import Sequence

from zslengine.data.class_names import tidy
from zslengine.data.species_lists.taxa import LONGEST_NAME, ListEntry, Reason

_SEPARATOR = re.compile(r"(?:[\t;,|]| [-\u2013\u2014] )(?![^()]*\))")
# Bullets, tick boxes, numbers, and the two numbers of CUB's "1 001.Black_footed_Albatross".
_MARKERS = re.compile(r"^(?:[-+•·◦▪\u2013\u2014]\s*|\[[ xX]?\]\s*|\(?\d+(?:[.):]\s*|\s+))+")
_COUNT_OR_AUTHOR = re.compile(r" (?:[x\u00d7] ?\d+|\(\d+\)|\([^()]*\d{4}\))$")  # "x2", "(3)", "(Linnaeus, 1758)"
_HEADING = re.compile(r"#|```|.*:$|(sub|grand )?totals?\b", re.IGNORECASE)
_LAST_BRACKET = re.compile(r"(.+?)\s*\(([^()]+(?:\([^()]*\))?)\)")
_MARKED_SCIENTIFIC = re.compile(r"(.*?)\s*\(<em[^>]*>(.*)</em>\)")
_NOISES = re.compile(
    r"Dog|Engine|Environmental|Fireworks|Gun|Human (non-vocal|vocal|whistle)|Noise|Power tools|Siren", re.IGNORECASE
)
_BINOMIAL = re.compile(r"([A-Z][a-z]+) ([a-z]{2,})(?:$|[ /.])")
_LATIN_GENUS = re.compile(r"(?<!o)us$|(a|e|o|x|um|er|or|on|[aeiopy]s)$")
_LATIN_EPITHET = re.compile(r"(a|i|o|x|ae|um|or|[aeinopuy]s)$")
# Words that end common names and end as an epithet might: "California condor", "Guinea turaco".
_ENGLISH_BIRD = re.compile(
    r".*oo$|(accentor|akepa|ani|anhinga|apalis|aracari|caracara|chachalaca|cisticola|condor|cotinga|coua|dacnis|drongo"
    r"|elaenia|euphonia|flamingo|ibis|jacana|junco|kiwi|munia|myna|myzomela|niltava|oropendola|pitta|prinia|rhea"
    r"|rosella|saltator|skua|tapaculo|turaco|vanga|vireo|yuhina)$"
)
# Words that begin common names and end as a genus might: "Common myna", "Blue pitta".
_ENGLISH = re.compile(
    r"(Common|Less|Great|Little|Large|Blue|White|Purple|Olive|Orange|Azure|Crimson|Cinnamon|Silver|Copper|Indigo|Pale"
    r"|House|Tree|Jungle|Water|River|Winter|Summer|Alpine|Cape|Java|Inca|Amazon|Male|Female|Juvenile|Immature)(er)?$"
    r"|.*ese$"
)


def split_line(line: str) -> list[str]:
    return [line] if len(line) > 10 * LONGEST_NAME else _SEPARATOR.split(line)


def typed_entry(cells: Sequence[str]) -> ListEntry:
    """Cells without a letter, such as a number before the name or a count after it, are passed over."""
    written = tidy(", ".join(filter(None, map(str.strip, cells))))
    if len(written) > 10 * LONGEST_NAME:
        return ListEntry(written, reason=Reason.TOO_LONG)
    if _HEADING.match(written):
        return ListEntry(written, reason=Reason.HEADING)
    names = [_MARKERS.sub("", tidy(cell.replace("*", "")).strip('" ')) for cell in cells if any(map(str.isalpha, cell))]
    if len(names) == 1:
        return named(_COUNT_OR_AUTHOR.sub("", names[0]))
    pair = _pair(*names) if len(names) == 2 else None
    return pair or ListEntry(written, reason=Reason.SEVERAL_NAMES if names else Reason.NO_NAME)


def named(text: str) -> ListEntry:
    """From one name, or two as in "Common (Scientific)" and BirdNET's "Scientific_Common"."""
    if marked := _MARKED_SCIENTIFIC.fullmatch(text):
        return ListEntry(marked[1], marked[2])
    left, underscore, right = text.partition("_")
    if underscore and "_" not in right:
        if _NOISES.fullmatch(left):
            return ListEntry(text, reason=Reason.NOISE)
        if is_binomial(left):
            return ListEntry("" if right == left else right.strip(), left.strip())
    text = tidy(text.replace("_", " "))
    if (bracketed := _LAST_BRACKET.fullmatch(text)) and (pair := _pair(bracketed[1], bracketed[2].strip())):
        return pair
    is_scientific = _latin_words(text) == 2 and all(map(_LATIN_EPITHET.search, re.findall(r"^\w+ \w+ ([a-z]+)", text)))
    return ListEntry(scientific=text) if is_scientific else ListEntry(text)


def is_binomial(name: str) -> bool:
    """In shape, as "Gavia immer" and "House crow" both are."""
    return bool(_BINOMIAL.match(name))


def _pair(first: str, second: str) -> ListEntry | None:
    if _latin_words(first) > max(_latin_words(second), 1 if is_binomial(second) else 0):
        return ListEntry(second, first)
    return ListEntry(first, second) if _latin_words(second) else None


def _latin_words(name: str) -> int:
    """How many of the first two words end as a genus and an epithet do."""
    words = _BINOMIAL.match(name)
    if not words or _ENGLISH.match(words[1]):
        return 0
    return bool(_LATIN_GENUS.search(words[1])) + bool(
        _LATIN_EPITHET.search(words[2]) and not _ENGLISH_BIRD.match(words[2])
    )
