"""The colours that a photo's captions give each part, and field marks that have learnt from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from zslengine.birds.marks.vocabulary import COLOURS, FEATURES, SHOWN_FROM, TRAITS, named_marks
from zslengine.birds.phrases.phrase import Phrase

# People seldom write these three, so captions choose the family, and the marks run the shade.
_FAMILY_OF = {"buff": "brown", "rufous": "brown", "olive": "green", "gray": "grey"}
FAMILIES = tuple(colour for colour in COLOURS if colour not in _FAMILY_OF)
_FAMILY = np.array([FAMILIES.index(_FAMILY_OF.get(colour, colour)) for colour in COLOURS])
NOUNS = {feature: feature for feature in FEATURES} | {
    "beak": "bill", "eyes": "eye", "chest": "breast", "legs": "leg", "feet": "leg", "tarsus": "leg", "wings": "wing",
}  # fmt: skip
_WRITTEN = re.compile(rf"\b({'|'.join(COLOURS)}|gray) ({'|'.join(NOUNS)})\b(?! ?(?:bar|ring|patch|tip|stripe))")
_COLOUR_MARKS = len(FEATURES) * len(COLOURS)
# A mark says little if this share of birds has it. A part's colour is worth giving unless nearly all share it.
COMMON_FROM = {"colour": 0.9, "pattern": 0.25, "shape": 0.4}
POINTER_SAY = 0.5
# Shapes follow the nearest seen species, so that a stork gets a seabird's hook. Short of this, they are not shown.
SURE_SHAPE = 0.95


def written_colours(captions: Sequence[str]) -> np.ndarray:
    """(features, families): how often a colour stands straight before a part. This is the yardstick, so it is plain."""
    counts = np.zeros((len(FEATURES), len(FAMILIES)), np.float32)
    for colour, noun in _WRITTEN.findall(" . ".join(captions).lower()):
        counts[FEATURES.index(NOUNS[noun]), FAMILIES.index(_FAMILY_OF.get(colour, colour))] += 1
    return counts


def agreeing_colours(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flags for the parts whose commonest colour is written twice or more, and for colours written half as often."""
    most = counts.max(axis=-1, keepdims=True)
    return most[..., 0] >= 2, counts >= most / 2


def claimed_colours(phrases: Sequence[Phrase]) -> np.ndarray:
    """(features, families): each phrase's one vote, shared among the colours and places that it names."""
    votes = np.zeros((len(FEATURES), len(FAMILIES)), np.float32)
    for phrase in phrases:
        marks = [mark for mark in phrase.marks if mark.kind == "colour"]
        if phrase.scope in ("part", "region") and not phrase.negated:
            for mark in marks:
                votes[FEATURES.index(mark.feature), family_of(mark.value)] += 1 / len(marks)
    return votes


def family_of(colour: str) -> int:
    return int(_FAMILY[COLOURS.index(colour)])


def colours_of(probabilities: np.ndarray) -> np.ndarray:
    """(photos, features, colours)"""
    return probabilities[:, :_COLOUR_MARKS].reshape(-1, len(FEATURES), len(COLOURS))


def by_family(colours: np.ndarray) -> np.ndarray:
    """(..., families): each one's likeliest colour's probability."""
    return np.stack([colours[..., family == _FAMILY].max(axis=-1) for family in range(len(FAMILIES))], axis=-1)


def colour_inputs(probabilities: np.ndarray) -> np.ndarray:
    """(photos, features, 2 * colours): log-odds and probabilities, all zero for a part out of sight."""
    colours = colours_of(probabilities)
    odds = (np.log((colours + 0.01) / (1.01 - colours)) + 3) / 1.5
    return np.concatenate([odds * colours.any(axis=2, keepdims=True), 3 * colours], axis=2).astype(np.float32)


def common_marks(probabilities: np.ndarray) -> np.ndarray:
    """(marks,) flags."""
    common = np.zeros(probabilities.shape[1], bool)
    for trait, named in zip(TRAITS, named_marks(probabilities).T, strict=True):
        common |= np.bincount(named[named >= 0], minlength=len(common)) > COMMON_FROM[trait.kind] * (named >= 0).sum()
    return common


@dataclass(frozen=True)
class CaptionColours:
    """Logistic regression from all of a bird's colour marks to the colours that its captions give."""

    weights: np.ndarray  # (features, inputs, features, families)
    bias: np.ndarray  # (features, families)
    common: np.ndarray  # (marks,) flags

    def __call__(self, probabilities: np.ndarray, pointed: np.ndarray | None = None) -> np.ndarray:
        """`pointed` (photos, features, families) is the pointer's log-odds, for photos that it has seen."""
        colours = colours_of(probabilities)
        odds = np.tensordot(colour_inputs(probabilities), self.weights, 2) + self.bias
        if pointed is not None:
            odds += POINTER_SAY * np.nan_to_num(pointed - odds)
        shades = colours / by_family(colours)[..., _FAMILY].clip(min=1e-9)
        marks = probabilities.astype(np.float32)
        marks[:, :_COLOUR_MARKS] = (expit(odds)[..., _FAMILY] * shades).reshape(len(colours), -1)
        for trait in TRAITS:
            if trait.kind == "shape":
                marks[marks[:, trait.columns].max(axis=1) < SURE_SHAPE, trait.columns] *= SHOWN_FROM
        return marks
