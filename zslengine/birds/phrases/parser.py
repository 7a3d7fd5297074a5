"""Find the phrases of a description that say how the bird looks, and the field marks that they claim."""

import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, Mark
from zslengine.birds.phrases.claims import WHOLE_BIRD, claimed_marks, ground_colours
from zslengine.birds.phrases.context import about_others, plumage_after, plumages
from zslengine.birds.phrases.grammar import Binding, bindings
from zslengine.birds.phrases.lexicon import WORD_LIST
from zslengine.birds.phrases.phrase import Phrase, Plumage, Scope
from zslengine.birds.phrases.vocabulary import Meaning, Vocabulary
from zslengine.birds.phrases.words import Word, looked_up, split_sentences
from zslengine.core.errors import UserError

LONGEST_TEXT = 64
MAX_CHARACTERS = 50_000
# How surely a sentence must be about looks, for a phrase that names no place and for one that does.
LOOKS_FROM = {True: 0.5, False: 0.05}

# A line that lies in this way to the eye has a name of its own.
_BY_THE_EYE = {"above": "eyebrow", "over": "eyebrow", "through": "eyeline", "behind": "eyeline", "around": "eyering"}
_SCOPES: tuple[Scope, ...] = ("part", "region", "bird", "detail")
_SCOPE_WEIGHTS = {"part": 1.0, "region": 0.7, "bird": 0.35, "detail": 0.3}
PLUMAGE_WEIGHTS = {"": 1.0, "male": 1.0, "female": 0.5, "non-breeding": 0.4, "young": 0.2}


class Sentence(NamedTuple):
    words: list[Word]
    about_looks: float  # the chance of it
    phrases: list[Phrase]  # with those, such as "long legs", that have cues and no mark


def visual_phrases(text: str, vocabulary: Vocabulary = WORD_LIST) -> list[Phrase]:
    """Those that claim a field mark, in reading order."""
    return [phrase for phrase in phrases_of(read_sentences(text, vocabulary)) if phrase.marks]


def phrases_of(sentences: Sequence[Sentence]) -> list[Phrase]:
    return [phrase for sentence in sentences for phrase in sentence.phrases]


def read_sentences(text: str, vocabulary: Vocabulary) -> list[Sentence]:
    sentences = []
    plumage: Plumage = ""
    chance = 1.0
    for plain in split_sentences(text):
        words = looked_up(plain, vocabulary)
        worn, own = plumages(words, plumage), vocabulary.about_looks(word.text for word in words)
        plumage = worn[-1] if len(set(worn) - {""}) == 1 else ""
        # After a sentence on eggs, "they are pale blue" is not about the bird.
        chance = min(own, chance) if words[0].text == "they" else own
        found = _of_this_species(words, worn, chance) if own >= LOOKS_FROM[False] else ()
        phrases = _specific_first([_phrase(text, *each) for each in found])
        sentences.append(Sentence(words, chance, [phrase for phrase in phrases if phrase.marks or phrase.cues]))
    return sentences


def _of_this_species(words: list[Word], worn: list[Plumage], chance: float) -> Iterator[tuple[Binding, Plumage]]:
    others, starts = about_others(words), [word.start for word in words]
    for binding in bindings(words):
        first, stop = bisect_left(starts, binding.start), bisect_left(starts, binding.end)
        if not others[first] and (not binding.guessed or chance >= LOOKS_FROM[True]):
            yield binding, plumage_after(words[stop : stop + 4], worn[stop - 1])


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The description is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")


def nothing_visual() -> UserError:
    return UserError(
        "The text has nothing visual in it. In English, give a part's colour, pattern or shape, "
        "as in: yellow breast, streaked wings, hooked bill."
    )


def claims(phrases: Sequence[Phrase]) -> np.ndarray:
    """(marks,): each mark's strongest claim less its strongest denial, from -1 to 1."""
    strongest = np.zeros((2, len(MARKS)), np.float32)
    mentions: dict[tuple[str, str], int] = {}
    for phrase in phrases:
        weight = _SCOPE_WEIGHTS[phrase.scope] * PLUMAGE_WEIGHTS[phrase.plumage]
        for mark in phrase.marks:
            # Articles describe the typical bird first, and its variants and look-alikes later.
            lateness = 0.5 + 0.5 * 0.7 ** mentions.get(mark[:2], 0)
            at = int(phrase.negated), COLUMN_OF[mark]
            strongest[at] = max(strongest[at], weight * lateness)
        if phrase.scope in ("part", "region") and phrase.plumage in ("", "male"):
            mentions |= {mark[:2]: mentions.get(mark[:2], 0) + 1 for mark in phrase.marks}
    return strongest[0] - strongest[1]


def _phrase(text: str, binding: Binding, plumage: Plumage) -> Phrase:
    marks: list[Mark] = []
    cues: list[str] = []
    scopes: set[Scope] = set()
    for place, name in _places(binding):
        marks += (found := claimed_marks(binding.looks, place, binding.markings))
        is_detail = place.scope == "detail" or bool(binding.markings) or (binding.partly and place.scope == "part")
        if found and all(mark.kind == "pattern" for mark in found):  # a mask is the whole head's pattern
            scopes.add("part" if place.scope == "detail" and place.features == ("eye",) else place.scope)
        else:
            scopes.add("detail" if is_detail else place.scope)
        said = _said(binding, name, is_detail=is_detail)
        cues += [f"{word} {feature}" for word in said for feature in place.features]
    shown = text[binding.start : binding.end]
    if binding.negated and not any(word.kind == "not" for word in _plain_words(shown)):
        shown = f"no {shown}"
    scope: Scope = next((own for own in _SCOPES if own in scopes), "part")
    span, once = (binding.start, binding.end), dict.fromkeys
    return Phrase(_tidy(shown), *span, tuple(once(marks)), binding.negated, plumage, scope, tuple(once(cues)))


def _plain_words(text: str) -> list[Word]:
    return [word for words in split_sentences(text) for word in looked_up(words, Vocabulary({}))]


def _places(binding: Binding) -> list[tuple[Meaning, str]]:
    """Each with its word, if that says more than where it is."""
    if not binding.places:
        return [(WHOLE_BIRD, "")]
    if binding.guessed:
        return [(word.meaning._replace(forms=()), "") for word in binding.places]
    places = [word for word in binding.places if word.meaning.features]
    if binding.on and places and places[0].meaning.features == ("eye",):
        form = _BY_THE_EYE.get(binding.on, "")
        return [(Meaning("place", forms=(form,), features=("eye",), scope="detail"), form)]
    # "White head, rump and tail" must not make the whole back white.
    if any(word.meaning.scope != "detail" for word in places):
        places = [word for word in places if word.meaning.scope != "detail" or word.meaning.forms]
    return [(word.meaning, _spelt(word) if word.meaning.forms else "") for word in places]


def _said(binding: Binding, place: str, *, is_detail: bool) -> list[str]:
    """The words that a phrase's cues begin with. A colour is one cue however it is spelt, and another on a detail."""
    colours = [f"some-{colour}" if is_detail else colour for colour in ground_colours(binding.looks)]
    others = [word for word in binding.looks if word.kind == "look" and not word.meaning.colour]
    return [*colours, *map(_spelt, binding.markings or others), *filter(None, [place])]


def _spelt(word: Word) -> str:
    return (word.meaning.same_as or word.text).replace(" ", "-")


def _specific_first(phrases: list[Phrase]) -> list[Phrase]:
    """A bird that is "yellow with black wings" has no yellow wings."""
    named = {
        (phrase.plumage, mark.feature)
        for phrase in phrases
        if phrase.scope in ("part", "region") and not phrase.negated
        for mark in phrase.marks
        if mark.kind == "colour"
    }

    def elsewhere(phrase: Phrase) -> Phrase:
        marks = tuple(mark for mark in phrase.marks if (phrase.plumage, mark.feature) not in named)
        cues = tuple(cue for cue in phrase.cues if (phrase.plumage, cue.rpartition(" ")[2]) not in named)
        return replace(phrase, marks=marks, cues=cues)

    return [elsewhere(phrase) if phrase.scope == "bird" else phrase for phrase in phrases]


def _tidy(text: str) -> str:
    return textwrap.shorten(" ".join(text.split()).replace(" ,", ","), LONGEST_TEXT, placeholder="…")
