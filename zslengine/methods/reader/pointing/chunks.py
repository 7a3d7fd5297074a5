"""Cut captions into phrases at their commas and conjunctions. This knows no word for a part or a colour."""

from collections.abc import Iterator

from zslengine.birds.phrases.words import SMALL_WORDS, split_sentences

LONGEST_CHUNK = 5
_ENDS = ("and", ",", "with", "break", "not")

Chunk = tuple[str, ...]


def chunks(caption: str) -> Iterator[Chunk]:
    """Less their small words, so that "wings that are blue" is ("wings", "blue")."""
    for sentence in split_sentences(caption):
        chunk: list[str] = []
        for text in (*(word.text for word in sentence), ","):
            if SMALL_WORDS.get(text) in _ENDS:
                if 0 < len(chunk) <= LONGEST_CHUNK:
                    yield tuple(chunk)
                chunk = []
            elif text not in SMALL_WORDS:
                chunk.append(text)
