"""A reader's links between phrases and parts, and one yardstick for them and for the paper's."""

from typing import NamedTuple

from zslengine.analysis.terms.links import TermLinks
from zslengine.birds.phrases.lexicon import PART_OF_WORD, VISUAL_WORDS
from zslengine.birds.phrases.maps import PhraseLinks
from zslengine.methods.model import PointsAtPhrases

BODY_WORDS = [word for word in PART_OF_WORD if word in VISUAL_WORDS and " " not in word]


class BodyWords(NamedTuple):
    """The body words that a model has, by whether their strongest link is to their own part."""

    right: list[str]
    wrong: list[str]

    @property
    def share(self) -> float | None:
        return 100 * len(self.right) / count if (count := len(self.right) + len(self.wrong)) else None


def body_words(links: TermLinks | PhraseLinks) -> BodyWords:
    """The word list says which part is right. A word that the model left no link reaches none."""
    found = BodyWords([], [])
    for word, own in zip(
        links.text.terms if isinstance(links, TermLinks) else links.phrases, links.strengths.T, strict=True
    ):
        if word in BODY_WORDS:
            is_right = own.any() and links.parts[own.argmax()] == PART_OF_WORD[word]
            (found.right if is_right else found.wrong).append(word)
    return found


def learnt_body_words(reader: PointsAtPhrases) -> BodyWords:
    return body_words(reader.links(BODY_WORDS))


def phrase_links(reader: PointsAtPhrases, name: str | None = None) -> PhraseLinks:
    """The captions' commonest phrases, commonest first; or those of a class's article that name a place."""
    if name is None:
        return reader.links()
    own = [phrase for phrase in reader.phrases().get(name, []) if phrase.scope != "bird" and not phrase.negated]
    return reader.links(list(dict.fromkeys(phrase.text.lower() for phrase in own)))
