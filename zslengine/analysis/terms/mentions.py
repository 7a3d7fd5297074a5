"""Find a model's terms in the articles that they came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zslengine.birds.phrases.parser import visual_phrases
from zslengine.encoders.tfidf import UNSPACED_RUN

LONGEST_SENTENCE = 320
_LETTER = r"[^\W\d_]"
# Not at the stop of "C. corax", nor inside "2.4".
_SENTENCE_END = re.compile(r"(?<!\b[^\W\d])[.!?](?:\s+|$)|\n\s*|={2,}\s*")


@dataclass(frozen=True)
class Mention:
    label: int  # the article's row
    sentence: str
    spans: list[tuple[int, int]]  # of the term in the sentence
    describes_part: bool


def word_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word as TF-IDF spells it, and where it lies."""
    return ((word[0], *word.span()) for word in re.finditer(f"{_LETTER}+", _folded(text)))


def mentions(term: str, part: str, articles: Sequence[str], order: Sequence[int]) -> list[Mention]:
    """Sentences in which the term describes the part come first; otherwise the articles go in the given order."""
    whole_word = f"(?<!{_LETTER}){re.escape(term)}(?!{_LETTER})"
    word = re.compile(re.escape(term) if UNSPACED_RUN.match(term) else whole_word)
    found = []
    for label in order:
        if term not in _folded(articles[label]):
            continue
        for whole in _sentences(articles[label]):
            if first := word.search(_folded(whole)):
                sentence = _around(whole, first.start())
                spans = [match.span() for match in word.finditer(_folded(sentence))]
                found.append(Mention(int(label), sentence, spans, _describes(sentence, spans, part)))
    return sorted(found, key=lambda mention: not mention.describes_part)


def _describes(sentence: str, spans: list[tuple[int, int]], part: str) -> bool:
    return any(
        phrase.start <= start < phrase.end and part in phrase.parts and phrase.scope != "bird"
        for phrase in visual_phrases(sentence)
        for start, _ in spans
    )


def _folded(text: str) -> str:
    """In lower case without accents, letter for letter, so that positions stay."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: unicodedata.normalize("NFKD", letter[0])[0], text).lower()


def _sentences(article: str) -> Iterator[str]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(article)), len(article)]:
        yield _tidied(article[start:end].strip("= \n"))
        start = end


def sections(article: str) -> list[tuple[str, str]]:
    """Each heading, written "== So ==", with its text. The first has no heading."""
    pieces = ["", *re.split(r"={2,6} ?([^=\n]{1,80})={2,6}", article)]
    return [
        (_tidied(title), _tidied(body)) for title, body in zip(pieces[::2], pieces[1::2], strict=True) if body.strip()
    ]


def _tidied(text: str) -> str:
    """Tokenised articles have a space before their punctuation."""
    return re.sub(r" ([,.;])(?!\w)", r"\1", " ".join(text.split()))


def _around(sentence: str, at: int) -> str:
    if len(sentence) <= LONGEST_SENTENCE:
        return sentence
    start = max(at - LONGEST_SENTENCE // 2, 0)
    end = start + LONGEST_SENTENCE
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))
