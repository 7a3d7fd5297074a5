"""Whom each word of a sentence is about: which plumage, or another species altogether."""

from collections.abc import Sequence

from zslengine.birds.phrases.phrase import Plumage
from zslengine.birds.phrases.words import PLUMAGES, SEASONS, UNKNOWN, Word

_OWN_SPECIES = {"it", "its", "this", "they", "their", "these", ";"}
_COMPARING = {
    "than",
    "unlike",
    "like",
    "similar",
    "resemble",
    "resembles",
    "resembling",
    "from",
    "confused",
    "compared",
    "as",
}


def plumages(words: Sequence[Word], carried: Plumage) -> list[Plumage]:
    """The plumage last named, at each word. A sentence that opens with a pronoun carries on from the one before."""
    current = carried if words[0].text in ("it", "its", "they", "their") else ""
    found: list[Plumage] = []
    named_at = compared_at = -9
    for at, word in enumerate(words):
        if word.text in _COMPARING:
            compared_at = at
        elif word.text in PLUMAGES:
            named = PLUMAGES[word.text]
            if at - compared_at <= 3:
                compared_at = at - 2  # in "duller than the adult male", neither word is the subject
            else:
                adjoining = at - named_at == 1 or (
                    at - named_at <= 3 and words[named_at + 1].kind in ("and", ",", "on")
                )
                both_sexes = adjoining and {PLUMAGES[words[named_at].text], named} == {"male", "female"}
                current = "" if both_sexes else _together(current, named) if adjoining else _after(current, word)
                named_at = at
        found.append(current)
    return found


def plumage_after(words: Sequence[Word], current: Plumage) -> Plumage:
    """A phrase's plumage, given the words that follow it, as in "red in the male" or "brown in winter"."""
    if words and words[0].text in ("in", "during"):
        for word in words[1:]:
            if word.text in PLUMAGES:
                current = _after(current, word)
            elif word.kind != "the":
                break
    return current


def _after(current: Plumage, word: Word) -> Plumage:
    named = PLUMAGES[word.text]
    if word.text in SEASONS and (current == "young" or (not named and current != "non-breeding")):
        return current
    return named


def _together(first: Plumage, second: Plumage) -> Plumage:
    return second if first in ("", "male") and second else first


def about_others(words: Sequence[Word]) -> list[bool]:
    """True from "the latter", or from a compared species' "which has", until the subject comes back."""
    found, other, comparing, contrasting = [], False, False, False
    for at, word in enumerate(words):
        after_name = any(each.kind == UNKNOWN for each in words[max(at - 1 - (words[at - 1].kind == ","), 0) : at])
        comparing |= word.text in _COMPARING
        contrasting |= word.text in ("whereas", "while", "similar", "related", "confused")
        aside = comparing and word.text in ("which", "whose")
        new_subject = contrasting and word.text in ("has", "have", "is", "are")
        if word.text in _OWN_SPECIES:
            other = contrasting = False
        elif word.text == "latter" or (after_name and (aside or new_subject)):
            other = True
        found.append(other)
    return found
