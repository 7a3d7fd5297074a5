"""A few words of a description that say how the bird looks."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.marks.vocabulary import Mark, part_of

Plumage = Literal["", "male", "female", "young", "non-breeding"]
# What the words cover: a named part, a small area of it, several parts ("underparts") or the whole bird.
Scope = Literal["part", "detail", "region", "bird"]


@dataclass(frozen=True)
class Phrase:
    text: str
    start: int  # its span in the source, in characters
    end: int
    marks: tuple[Mark, ...]
    negated: bool = False
    plumage: Plumage = ""
    scope: Scope = "part"
    # What it says, marks or not: each describing word with each feature that it is tied to, as in "long leg".
    cues: tuple[str, ...] = ()

    @property
    def features(self) -> tuple[str, ...]:
        cued = (cue.rpartition(" ")[2] for cue in self.cues)
        return tuple(dict.fromkeys([*(mark.feature for mark in self.marks), *cued]))

    @property
    def parts(self) -> tuple[str, ...]:
        named = set(map(part_of, self.features))
        return tuple(part for part in ALL_PARTS if part in named)


class Described(NamedTuple):
    """A description as a class."""

    phrases: list[Phrase]
    centre: np.ndarray
    claims: np.ndarray  # on the second of the model's embeddings of a photo
    unused: tuple[str, ...] = ()  # the words that counted for nothing
