"""Cut a text into sentences, and give each word a one-letter tag so that patterns of words are regular expressions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zslengine.birds.phrases import lexicon

_GRAMMAR_TAGS = {
    "modifier": "m", "bird": "w", "verb": "v", "join": "&", "article": "t", "on": "o", "with": "h", "not": "!",
    "filler": "f", "foreign": "x", "name": "b", "position": "m",
}  # fmt: skip
_TAG_OF = {
    **{word: "w" for word in lexicon.PLUMAGES if word not in lexicon.SEASONS},
    **{word: _GRAMMAR_TAGS[role] for word, role in lexicon.GRAMMAR.items()},
    **{word: "s" for shapes in lexicon.SHAPES.values() for word in shapes},
    **dict.fromkeys(lexicon.DETAILS, "d"),
    **dict.fromkeys(lexicon.PATTERNS, "p"),
    **dict.fromkeys(lexicon.HAVING, "e"),
    **dict.fromkeys(lexicon.SIDES, "a"),
    **dict.fromkeys(lexicon.PLACES, "n"),
    **dict.fromkeys(lexicon.COLOURS, "c"),
    **{",": ",", "/": "&", "&": "&", "+": "&", ":": ":", "=": ":"},
}  # anything else is "u"
_LONGEST_TERM = 4
_TERM_STARTS = frozenset(term.split()[0] for term in _TAG_OF if " " in term)

HYPHENS = "-\u2010\u2011\u2012\u2013\u2212"
_SENTENCE = re.compile(r"(?:[^.!?\n\u2022]|\n(?![ \t\r]{0,8}[\n*\u2022-]))+")
_TOKEN = re.compile(rf"[^\W_]+(?:['\u2019\u00ad][^\W_]+)*|[,/&+:=;()\[\]\u2014]|(?<= )[{HYPHENS}](?= )")
_LISTED_LINE = re.compile("t?n+[:v]?[cpsm&,]*[cps]")


class Word(NamedTuple):
    text: str  # in lower case; a term such as "wing bars" is one word
    tag: str
    start: int
    end: int
    hyphenated: bool = False  # to the word before it


def sentences(text: str) -> Iterator[list[Word]]:
    for sentence in _SENTENCE.finditer(text):
        if words := _join_terms([_word(token) for token in _TOKEN.finditer(text, *sentence.span())]):
            yield _close_listed_lines(words, text)


def _word(token: re.Match[str]) -> Word:
    text = token[0].lower().replace("\u2019", "'").replace("\u00ad", "")
    tag = ":" if text in HYPHENS else _TAG_OF.get(text, "u")
    if tag == "u" and text.endswith("ly") and text not in lexicon.NOT_ADVERBS:
        tag = "m"
    if text.endswith("'s"):
        text, tag = ("is", "v") if text == "it's" else (text[:-2], "b" if _TAG_OF.get(text[:-2]) == "b" else "t")
    before = token.string[max(token.start() - 1, 0) : token.start()]
    return Word(text, tag, *token.span(), hyphenated=bool(before) and before in HYPHENS)


def _join_terms(words: list[Word]) -> list[Word]:
    joined: list[Word] = []
    at = 0
    while at < len(words):
        word, length = words[at], 1
        if word.text in _TERM_STARTS:
            for size in range(min(_LONGEST_TERM, len(words) - at), 1, -1):
                if (term := " ".join(each.text for each in words[at : at + size])) in _TAG_OF:
                    word, length = word._replace(text=term, tag=_TAG_OF[term], end=words[at + size - 1].end), size
                    break
        if word.tag == "n" and joined and lexicon.GRAMMAR.get(joined[-1].text) == "position":
            word = word._replace(start=joined.pop().start)
        joined.append(word)
        at += length
    return joined


def _close_listed_lines(words: list[Word], text: str) -> list[Word]:
    """A line break is a space, except after a line such as "wings blue", whose colour is not the next line's."""
    closed: list[Word] = []
    line = 0
    for word in words:
        if closed and "\n" in text[closed[-1].end : word.start]:
            if _LISTED_LINE.fullmatch("".join(each.tag for each in closed[line:][:20])) and word.tag in "nt":
                closed.append(Word(";", "u", closed[-1].end, closed[-1].end))
            line = len(closed)
        closed.append(word)
    return closed
