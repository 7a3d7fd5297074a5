"""Whom each word of a sentence is about: which plumage, or another species altogether."""

from collections.abc import Sequence

from zslengine.birds.phrases import lexicon
from zslengine.birds.phrases.phrase import Plumage
from zslengine.birds.phrases.tagging import Word

_OWN_SPECIES = {"it", "its", "this", "they", "their", "these", ";"}


def plumages(words: Sequence[Word], carried: Plumage) -> list[Plumage]:
    """The plumage last named, at each word. A sentence that opens with a pronoun carries on from the one before."""
    current = carried if words[0].text in ("it", "its", "they", "their") else ""
    found: list[Plumage] = []
    named_at = compared_at = -9
    for at, word in enumerate(words):
        if word.text in lexicon.COMPARING:
            compared_at = at
        elif word.text in lexicon.PLUMAGES:
            named = lexicon.PLUMAGES[word.text]
            if at - compared_at <= 3:
                compared_at = at - 2  # in "duller than the adult male", neither word is the subject
            else:
                adjoining = at - named_at == 1 or (at - named_at <= 3 and words[named_at + 1].tag in "&,o")
                both_sexes = adjoining and {lexicon.PLUMAGES[words[named_at].text], named} == {"male", "female"}
                current = "" if both_sexes else _together(current, named) if adjoining else _after(current, word)
                named_at = at
        found.append(current)
    return found


def plumage_after(words: Sequence[Word], current: Plumage) -> Plumage:
    """A phrase's plumage, given the words that follow it, as in "red in the male" or "brown in winter"."""
    if words and words[0].text in ("in", "during"):
        for word in words[1:]:
            if word.text in lexicon.PLUMAGES:
                current = _after(current, word)
            elif word.tag != "t":
                break
    return current


def _after(current: Plumage, word: Word) -> Plumage:
    named = lexicon.PLUMAGES[word.text]
    if word.text in lexicon.SEASONS and (current == "young" or (not named and current != "non-breeding")):
        return current
    return named


def _together(first: Plumage, second: Plumage) -> Plumage:
    return second if first in ("", "male") and second else first


def is_about_eggs(words: Sequence[Word]) -> bool:
    """Or about the nest. The next sentence's "they" or "it" is then not the bird."""
    return any(word.text in ("egg", "eggs", "clutch") for word in words) or any(
        word.text in ("nest", "nests") for word in words[:2]
    )


def about_others(words: Sequence[Word]) -> list[bool]:
    """True from "the latter", or from a compared species' "which has", until the subject comes back."""
    found, other, comparing, contrasting = [], False, False, False
    for at, word in enumerate(words):
        after_name = any(each.tag == "b" for each in words[max(at - 2, 0) : at])
        comparing |= word.text in lexicon.COMPARING
        contrasting |= word.text in ("whereas", "while", "similar", "related", "confused")
        aside = comparing and word.text in ("which", "whose")
        new_subject = contrasting and word.text in ("has", "have", "is", "are")
        if word.text in _OWN_SPECIES:
            other = contrasting = False
        elif word.text == "latter" or (after_name and (aside or new_subject)):
            other = True
        found.append(other)
    return found
