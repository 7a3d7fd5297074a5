"""The field marks that some describing words claim for a place on the bird."""

from collections.abc import Sequence
from itertools import pairwise

from zslengine.birds.marks.vocabulary import COLUMN_OF, Mark, part_of
from zslengine.birds.phrases import lexicon
from zslengine.birds.phrases.lexicon import BodyArea
from zslengine.birds.phrases.tagging import Word

_BARE_PARTS = {"bill", "eye", "leg"}
_TINTS = ("ish", "y", "bronze", "golden", "slate")


def claimed_marks(describing: Sequence[Word], place: BodyArea, details: Sequence[Word] = ()) -> list[Mark]:
    """`details` are nouns such as "streaks" or "patch", which the describing words then belong to."""
    colours = _ground_colours(describing)
    if not colours and _BARE_PARTS.issuperset(place.features) and any(word.text == "dark" for word in describing):
        colours = ["black"]
    patterns = [lexicon.DETAILS[word.text] for word in details]
    if not details:
        patterns = [lexicon.PATTERNS[word.text] for word in describing if word.tag == "p"]

    # A stripe on a cap is not the cap, while an "eyebrow stripe" is the eyebrow.
    implied = "" if details and place.features else place.pattern
    marks = [Mark(part_of(place.features[0]) if place.features else "head", "pattern", implied)]
    for feature in place.features:
        if feature not in _BARE_PARTS and (place.scope != "bird" or feature in ("back", "breast", "belly", "wing")):
            marks += [_pattern(feature, pattern) for pattern in patterns]
        # The colour of streaks says nothing of the colour that they lie on.
        if not (details and any(patterns)):
            marks += [Mark(feature, "colour", colour) for colour in colours]
        if not details and place.scope == "part":
            marks += [Mark(feature, "shape", shape) for shape in _shapes(describing, feature)]
    return [mark for mark in marks if mark in COLUMN_OF]


def _pattern(feature: str, pattern: str) -> Mark:
    if part_of(feature) != "head":
        return Mark(feature, "pattern", pattern)
    # Streaks on the throat or nape do not make a striped head.
    return Mark("head", "pattern", {"solid": "plain"}.get(pattern, pattern) if feature == "crown" else "")


def _ground_colours(describing: Sequence[Word]) -> list[str]:
    colours, of_markings = [], False
    for word, following in pairwise([*describing, Word("", "u", 0, 0)]):
        if word.tag == "c" and not of_markings:
            tint = following.tag == "c" and word.text.endswith(_TINTS) and word.text not in ("grey", "gray")
            marking = following.tag == "p" and (following.hyphenated or _is_trim(describing[-1]))
            # "Greyish brown" is brown, and a "white-tipped tail" is not white.
            if not tint and not marking:
                colours.append(lexicon.COLOURS[word.text])
        # Nor is a back that is "brown streaked black" black.
        of_markings |= bool(colours) and ((word.tag == "p" and following.tag == "c") or word.text.endswith(" with"))
    return colours


def _is_trim(word: Word) -> bool:
    return word.text in lexicon.PATTERNS and not lexicon.PATTERNS[word.text]


def _shapes(describing: Sequence[Word], feature: str) -> list[str]:
    known = lexicon.SHAPES.get(feature, {})
    shapes = [known[word.text] for word in describing if word.text in known]
    if feature != "bill" or len(set(shapes)) < 2:
        return shapes
    # A bill has one shape, which its most telling word gives: "long and curved" is curved.
    if set(shapes) == {"dagger", "all-purpose"}:
        return ["needle"]
    order = ("specialised", "hooked", "curved", "needle", "spatulate", "dagger", "cone", "all-purpose")
    return [min(shapes, key=order.index)]
