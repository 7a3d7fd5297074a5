"""Texts and photos in one space, which captions teach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from zslengine.birds.phrases.parser import LOOKS_FROM, PLUMAGE_WEIGHTS, Sentence
from zslengine.birds.phrases.words import Word
from zslengine.methods.common.whitening import unit

DENIED = -0.5
# Captions are in the present tense, so what they teach of "was" is noise.
_PRESENT = {"was": "is", "were": "are", "had": "has", "looked": "is", "seemed": "is", "appeared": "is"}
# A whole bird's colour is cued at every feature, which would swamp the rest.
_STAND_FOR_THE_BIRD = ("crown", "back", "wing", "belly")


def word_weights(sentence: Sentence, *, loose: bool) -> list[float]:
    """A phrase's words count as it does. With `loose`, so do the others, unless they may be denied."""
    is_plain = sentence.about_looks >= LOOKS_FROM[True] and not any(word.kind == "not" for word in sentence.words)
    weights = [float(loose and is_plain)] * len(sentence.words)
    for phrase in sentence.phrases:
        weight = PLUMAGE_WEIGHTS[phrase.plumage] * (DENIED if phrase.negated else 1)
        for at, word in enumerate(sentence.words):
            if phrase.start <= word.start < phrase.end:
                weights[at] = weight
    return weights


def token_of(word: Word) -> str:
    return word.meaning.same_as or _PRESENT.get(word.text, word.text)


def tokens(sentences: Sequence[Sentence], *, loose: bool = True) -> dict[str, float]:
    """Words, pairs of neighbours, and the grammar's cues, which tie "black" to the tail in "black wings and tail"."""
    found: list[tuple[str, float]] = []
    for sentence in sentences:
        if loose or sentence.phrases:
            words = list(zip(map(token_of, sentence.words), word_weights(sentence, loose=loose), strict=True))
            found += [
                *words,
                *(
                    (word.text, weight)
                    for word, (_, weight) in zip(sentence.words, words, strict=True)
                    if word.is_visual
                ),
            ]
            found += [(f"{a}+{b}", min(x, y, key=abs)) for (a, x), (b, y) in pairwise(words)]
        for phrase in sentence.phrases:
            weight = PLUMAGE_WEIGHTS[phrase.plumage] * (DENIED if phrase.negated else 1)
            is_whole = phrase.scope == "bird"
            cues = [cue for cue in phrase.cues if not is_whole or cue.endswith(_STAND_FOR_THE_BIRD)]
            found += [(f"{'bird' if is_whole else 'part'}:{cue}", weight) for cue in cues]
    return {token: weight for token, weight in sorted(found, key=lambda own: abs(own[1])) if weight}


@dataclass(frozen=True)
class LooksSpace:
    tokens: list[str]
    vectors: np.ndarray  # (tokens, width)
    projection: np.ndarray  # (a photo's appearance and marks, width)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self.tokens)}

    def text(self, weights: Mapping[str, float]) -> np.ndarray:
        known = [token for token in weights if token in self.rows]
        amounts = np.array([weights[token] for token in known], np.float32)
        return unit(amounts @ self.vectors[[self.rows[token] for token in known]])
