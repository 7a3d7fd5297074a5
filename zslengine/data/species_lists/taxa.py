"""Tell what an entry of a list stands for: a species, a form of one, or neither."""

import re
from enum import StrEnum
from typing import NamedTuple

from zslengine.data.class_names import spelling

LONGEST_NAME = 100


class Reason(StrEnum):
    """Why an entry is not a species of its own, in words for the user."""

    DOUBLED = "listed more than once"
    FORM = "a subspecies or form, counted for its species"
    SPUH = "not identified to species"
    SLASH = "one of several species"
    HYBRID = "a hybrid"
    DOMESTIC = "a domestic type"
    UNDESCRIBED = "a form that belongs to no described species"
    HIGHER_TAXON = "an order, family or genus"
    NOISE = "a noise that BirdNET knows"
    HEADING = "a heading or a total"
    SEVERAL_NAMES = "more than a name: put each species on a line of its own"
    NO_NAME = "holds no name"
    TOO_LONG = f"longer than {LONGEST_NAME} characters"
    CONTROL_CHARACTER = "holds a control character"
    OTHER_SHEET = "another sheet of the workbook, which was not read"


class ListEntry(NamedTuple):
    common: str = ""
    scientific: str = ""
    category: str = ""  # eBird's category or AviList's rank
    code: str = ""
    report_as: str = ""  # the code of the species that eBird counts this for
    reason: Reason | None = None  # if the layout alone shows one

    def __str__(self) -> str:
        both = self.common and self.scientific
        text = f"{self.common} ({self.scientific})" if both else self.common or self.scientific
        shown = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
        return shown if len(shown) <= 2 * LONGEST_NAME else shown[: 2 * LONGEST_NAME] + "…"


# Not the joiners U+200C and U+200D, which Persian and Indian scripts need.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CATEGORIES = {
    **dict.fromkeys(
        ["issf", "form", "intergrade", "subspecies", "group (monotypic)", "group (polytypic)"], Reason.FORM
    ),
    **dict.fromkeys(["order", "family", "subfamily", "genus"], Reason.HIGHER_TAXON),
    "spuh": Reason.SPUH,
    "slash": Reason.SLASH,
    "hybrid": Reason.HYBRID,
    "domestic": Reason.DOMESTIC,
}
# Tried on the species' part of each name: "Northern Flicker (Yellow-shafted x Red-shafted)" is no hybrid.
_SPECIES_SIGNS = {
    Reason.SPUH: re.compile(r"\bspp?\b|^unidentified ", re.IGNORECASE),
    Reason.HYBRID: re.compile(r" x( |$)|\u00d7|\bhybrid\b", re.IGNORECASE),
    Reason.SLASH: re.compile("/"),
    Reason.DOMESTIC: re.compile("^domestic ", re.IGNORECASE),
    Reason.HIGHER_TAXON: re.compile(r"^[a-z]+(idae|inae|iformes)$", re.IGNORECASE),
}
_BRACKETED_SIGNS = {
    Reason.HYBRID: re.compile(r"\(hybrid\)", re.IGNORECASE),
    Reason.DOMESTIC: re.compile(r"\(domestic", re.IGNORECASE),
    Reason.UNDESCRIBED: re.compile(r"[(\[]undescribed", re.IGNORECASE),
}
_BRACKET = re.compile(r"\s*[(\[\uff08]")
_SEPARATORS = re.compile("[ .'\u2018\u2019\u02bb\u2010-\u2013-]")


def species_key(name: str) -> str:
    """The same for names that differ only in case, spaces, hyphens or apostrophes. Accents and vowel signs count."""
    return _SEPARATORS.sub("", spelling(name))


def species_names(entry: ListEntry) -> tuple[str, str]:
    """The common and the scientific name, without what marks a subspecies or form."""
    words = _BRACKET.split(entry.scientific)[0].split()
    return _BRACKET.split(entry.common)[0], " ".join(words[: 3 if words[2:3] in (["x"], ["\u00d7"]) else 2])


def reason_for(entry: ListEntry) -> Reason | None:
    """None for a species."""
    written, names = f"{entry.common} {entry.scientific}", species_names(entry)
    if _CONTROL.search(written):
        return Reason.CONTROL_CHARACTER
    if entry.reason:
        return entry.reason
    stated = _CATEGORIES.get(entry.category)
    # eBird calls the Feral Pigeon domestic, yet it is how nearly every Rock Pigeon is listed.
    if stated is Reason.DOMESTIC and "feral" in written.casefold():
        stated = Reason.FORM
    if stated and stated is not Reason.FORM:
        return stated
    if not entry.report_as:
        shown = [reason for reason, sign in _SPECIES_SIGNS.items() if any(map(sign.search, names))]
        if shown := shown or [reason for reason, sign in _BRACKETED_SIGNS.items() if sign.search(written)]:
            return shown[0]
    if not any(map(str.isalpha, "".join(names))):
        return Reason.NO_NAME
    if max(map(len, names)) > LONGEST_NAME:
        return Reason.TOO_LONG
    if names[1] and " " not in names[1] and not names[0]:
        return Reason.HIGHER_TAXON
    has_form = names[0] != entry.common or _has_third_name(entry.scientific)
    return Reason.FORM if stated or has_form else None


def _has_third_name(scientific: str) -> bool:
    """An author, as in "Turdus merula Linnaeus, 1758", is none."""
    return any(word[0].islower() or word[0] == "[" for word in scientific.split()[2:3])
