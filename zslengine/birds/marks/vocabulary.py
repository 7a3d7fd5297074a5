"""The field marks that can be named, and their columns in CUB's attribute table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

Kind = Literal["colour", "pattern", "shape"]

# A mark that is less likely than not is never shown.
SHOWN_FROM = 0.5

_TABLE_COLOURS = (
    "blue", "brown", "iridescent", "purple", "rufous", "grey", "yellow", "olive",
    "green", "pink", "orange", "black", "white", "red", "buff",
)  # fmt: skip
# Iridescence shows only as the bird moves, so no photo is given it.
COLOURS = tuple(colour for colour in _TABLE_COLOURS if colour != "iridescent")
HEAD_FEATURES = ("crown", "bill", "eye", "throat", "nape")
# The places that have a colour of their own, in the order of their traits.
FEATURES = (*HEAD_FEATURES, "back", "belly", "breast", "leg", "wing", "tail")
_PATTERNS = ("solid", "spotted", "striped", "multi-coloured")
_HEAD_PATTERNS = (
    "spotted", "malar", "crested", "masked", "unique", "eyebrow", "eyering", "plain", "eyeline", "striped", "capped",
)  # fmt: skip
_BILLS = ("curved", "dagger", "hooked", "needle", "hooked seabird", "spatulate", "all-purpose", "cone", "specialised")
_PHRASES = {
    ("head", "malar"): "malar stripe",
    ("head", "unique"): "boldly patterned head",
    ("head", "eyebrow"): "eyebrow stripe",
    ("head", "eyering"): "eye-ring",
    ("head", "eyeline"): "line through the eye",
    ("bill", "dagger"): "dagger-shaped bill",
    ("bill", "needle"): "needle-shaped bill",
    ("bill", "cone"): "cone-shaped bill",
}


def part_of(feature: str) -> str:
    return "head" if feature in HEAD_FEATURES else feature


class Mark(NamedTuple):
    feature: str  # one of the seven parts, or of the head's features
    kind: Kind
    value: str

    @property
    def part(self) -> str:
        return part_of(self.feature)

    @property
    def phrase(self) -> str:
        plain = "plain" if self.value == "solid" else self.value
        return _PHRASES.get((self.feature, self.value), f"{plain} {self.feature}")


@dataclass(frozen=True)
class Trait:
    """One question about a bird, such as its crown's colour. Its marks are the possible answers."""

    feature: str
    kind: Kind
    first_attribute: int
    in_table: tuple[str, ...]

    @property
    def part(self) -> str:
        return part_of(self.feature)

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(value for value in self.in_table if value != "iridescent")

    @cached_property
    def marks(self) -> list[Mark]:
        return [Mark(self.feature, self.kind, value) for value in self.values]

    @cached_property
    def columns(self) -> slice:
        """Its place in MARKS."""
        first = COLUMN_OF[self.marks[0]]
        return slice(first, first + len(self.values))


TRAITS = (
    Trait("crown", "colour", 293, _TABLE_COLOURS),
    Trait("bill", "colour", 278, _TABLE_COLOURS),
    Trait("eye", "colour", 135, COLOURS),
    Trait("throat", "colour", 120, _TABLE_COLOURS),
    Trait("nape", "colour", 182, _TABLE_COLOURS),
    Trait("back", "colour", 58, _TABLE_COLOURS),
    Trait("belly", "colour", 197, _TABLE_COLOURS),
    Trait("breast", "colour", 105, _TABLE_COLOURS),
    Trait("leg", "colour", 263, _TABLE_COLOURS),
    Trait("wing", "colour", 9, _TABLE_COLOURS),
    Trait("tail", "colour", 79, _TABLE_COLOURS),
    Trait("head", "pattern", 94, _HEAD_PATTERNS),
    Trait("back", "pattern", 236, _PATTERNS),
    Trait("belly", "pattern", 244, _PATTERNS),
    Trait("breast", "pattern", 54, _PATTERNS),
    Trait("wing", "pattern", 308, _PATTERNS),
    Trait("tail", "pattern", 240, _PATTERNS),
    Trait("bill", "shape", 0, _BILLS),
    Trait("wing", "shape", 212, ("rounded", "pointed", "broad", "tapered", "long")),
    Trait("tail", "shape", 73, ("forked", "rounded", "notched", "fan-shaped", "pointed", "squared")),
)
MARKS = tuple(mark for trait in TRAITS for mark in trait.marks)
COLUMN_OF = {mark: column for column, mark in enumerate(MARKS)}


def mark_support(attributes: np.ndarray) -> np.ndarray:
    """(classes, marks): each mark's column of CUB's 312 attributes."""
    return attributes[
        :, [trait.first_attribute + trait.in_table.index(value) for trait in TRAITS for value in trait.values]
    ]


def relative_support(support: np.ndarray) -> np.ndarray:
    """Each mark's support as a share of that of its trait's leading mark."""
    by_trait = [support[:, trait.columns] for trait in TRAITS]
    return np.hstack([own / own.max(axis=1, keepdims=True).clip(min=1e-9) for own in by_trait])


def agreeing(support: np.ndarray) -> np.ndarray:
    return relative_support(support) >= 0.5


def named_marks(probabilities: np.ndarray) -> np.ndarray:
    """(photos, traits): the column of each trait's likeliest mark, or -1 where the trait is out of sight."""
    named = np.stack([trait.columns.start + probabilities[:, trait.columns].argmax(axis=1) for trait in TRAITS], axis=1)
    return np.where(np.take_along_axis(probabilities, named, axis=1) > 0, named, -1)


def colour_trait(part: str) -> int:
    """The place in TRAITS of a part's colour. The crown stands for the head."""
    feature = "crown" if part == "head" else part
    return [(trait.feature, trait.kind) for trait in TRAITS].index((feature, "colour"))
