"""Cut a text into sentences and words, and say what kind each word is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zslengine.birds.phrases.phrase import Plumage
from zslengine.birds.phrases.vocabulary import Meaning, Vocabulary

# English's small words, which hold a description together. No vocabulary overrides them.
_SMALL_WORDS = {
    "the": "a an the its their his her some any both this these",
    "and": "and or to nor / & +",
    ",": ",",
    "is": "is are was were be been being appear appears appeared look looks looked become becomes"
    " remains seems seemed : =",
    "that": "that which whose",
    "on": "on in across along over through around at down behind under near",
    "of": "of",
    "with": "with has have having had by",
    "not": "no not lack lacks lacking lacked without never neither isn't aren't wasn't doesn't don't didn't",
    "it": "it they he she",
    "very": "all very mostly mainly overall almost entirely quite rather also more less somewhat",
    "break": "; ( ) [ ] \u2014 but while whereas except than as from for when where like unlike during i we you there",
}
SMALL_WORDS = {word: kind for kind, words in _SMALL_WORDS.items() for word in words.split()}
# Places that come after their colour, as in "olive above".
SIDES = frozenset({"above", "below", "beneath", "underneath", "on top", "dorsally", "ventrally"})
_PLUMAGES: dict[Plumage, str] = {
    "": "adult adults sexes breeding summer spring",
    "male": "male males he his drake",
    "female": "female females she her hen",
    "young": "juvenile juveniles juvenal immature immatures young chick chicks nestling nestlings fledgling fledglings"
             " hatchlings subadult subadults first_year first_winter second_year second_winter third_winter",
    "non-breeding": "nonbreeding non_breeding winter autumn fall eclipse",
}  # fmt: skip
PLUMAGES = {word.replace("_", " "): plumage for plumage, words in _PLUMAGES.items() for word in words.split()}
SEASONS = frozenset({"breeding", "summer", "spring", "winter", "autumn", "fall"})

UNKNOWN = "unknown"
LONGEST_TERM = 4
_FIXED_TERMS = {term for term in (*PLUMAGES, *SIDES, "all over") if " " in term}
_FIXED_STARTS = {term.split()[0] for term in _FIXED_TERMS}
HYPHENS = "-\u2010\u2011\u2012\u2013\u2212"
_SENTENCE = re.compile(r"(?:[^.!?\n\u2022]|\.(?=\d)|(?<=\b[A-Z])\.|\n(?![ \t\r]{0,8}[\n*\u2022A-Z-]))+")
_TOKEN = re.compile(rf"[^\W_]+(?:['\u2019\u00ad][^\W_]+)*|[,/&+:=;()\[\]\u2014]|(?<= )[{HYPHENS}](?= )")


class Word(NamedTuple):
    text: str  # in lower case; a term such as "wing bars" is one word
    start: int
    end: int
    hyphenated: bool = False  # to the word before it
    kind: str = UNKNOWN  # a vocabulary's kind, or a key of the small words
    meaning: Meaning = Meaning("look")

    @property
    def is_visual(self) -> bool:
        return self.kind in ("look", "place", "side", "marking", "bird")


def is_content(word: Word) -> bool:
    """Whether it is more than a small word, a number or a unit, which hold a sentence together."""
    return word.is_visual or (word.kind == UNKNOWN and len(word.text) > 2 and not word.text[0].isdigit())


def split_sentences(text: str) -> Iterator[list[Word]]:
    """With no vocabulary, so no word has a kind yet."""
    for sentence in _SENTENCE.finditer(text):
        if words := [_word(token) for token in _TOKEN.finditer(text, *sentence.span())]:
            yield words


def _word(token: re.Match[str]) -> Word:
    text = token[0].lower().replace("\u2019", "'").replace("\u00ad", "")
    before = token.string[max(token.start() - 1, 0) : token.start()]
    text = "is" if text == "it's" else text.removesuffix("'s").replace("gray", "grey")
    return Word(":" if text in HYPHENS else text, *token.span(), bool(before) and before in HYPHENS)


def looked_up(words: list[Word], vocabulary: Vocabulary) -> list[Word]:
    """The sentence with its terms joined, and each word's kind and meaning."""
    found: list[Word] = []
    at, meanings = 0, vocabulary.meanings
    while at < len(words):
        text, length = words[at].text, 1
        if text in vocabulary.term_starts or text in _FIXED_STARTS:
            for size in range(min(LONGEST_TERM, len(words) - at), 1, -1):
                if (term := " ".join(word.text for word in words[at : at + size])) in meanings or term in _FIXED_TERMS:
                    text, length = term, size
                    break
        kind, meaning = _kind_of(text, meanings.get(text))
        found.append(Word(text, words[at].start, words[at + length - 1].end, words[at].hyphenated, kind, meaning))
        at += length
    return found


def _kind_of(text: str, meaning: Meaning | None) -> tuple[str, Meaning]:
    blank = Word._field_defaults["meaning"]
    if text in SMALL_WORDS or text == "all over":
        return SMALL_WORDS.get(text, "very"), blank
    if text in PLUMAGES:
        return "break" if text in SEASONS else "it", blank
    if meaning:
        return "side" if text in SIDES else meaning.kind, meaning
    return "very" if text.endswith("ly") and not text.endswith(("family", "fly", "july")) else UNKNOWN, blank
