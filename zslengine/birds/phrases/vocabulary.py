"""What words mean to a reader of descriptions. The word list and a learnt reader each fill one of these."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from zslengine.birds.phrases.phrase import Scope

# As in "black" or "long"; "wing"; "streaks" or "patch"; and "bird", "plumage" or "feathers".
WordKind = Literal["look", "place", "marking", "bird"]


class Meaning(NamedTuple):
    kind: WordKind
    colour: str = ""
    forms: tuple[str, ...] = ()  # the patterns and shapes that it names or implies, as marks spell them
    features: tuple[str, ...] = ()  # where a place is
    scope: Scope = "part"
    same_as: str = ""  # the learnt word that stands in for one too rare to learn


@dataclass(frozen=True)
class Vocabulary:
    meanings: Mapping[str, Meaning]  # a key may be several words, as "wing bars" is
    # What each word adds to the log-odds that its sentence is about looks. "" holds the odds to start from.
    looks: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def term_starts(self) -> frozenset[str]:
        return frozenset(term.split()[0] for term in self.meanings if " " in term)

    def about_looks(self, words: Iterable[str]) -> float:
        """The chance that a sentence of these words says how the bird looks."""
        distinct = {piece for word in words for piece in word.split()}
        odds = self.looks.get("", 0) + sum(self.looks.get(word, 0) for word in distinct) / math.sqrt(len(distinct) or 1)
        return (1 + math.tanh(odds / 2)) / 2
