"""The field marks that a look claims for a place on the bird."""

from collections.abc import Sequence
from itertools import pairwise

from zslengine.birds.marks.vocabulary import COLUMN_OF, Mark, part_of
from zslengine.birds.phrases.vocabulary import Meaning
from zslengine.birds.phrases.words import Word

WHOLE_BIRD = Meaning(
    "place", features=("crown", "nape", "throat", "back", "wing", "tail", "breast", "belly"), scope="bird"
)
_BARE_PARTS = {"bill", "eye", "leg"}
# A bill has one shape, which its most telling word gives: "long and curved" is curved.
_BILLS = ("specialised", "hooked", "curved", "needle", "spatulate", "dagger", "cone", "all-purpose")


def claimed_marks(looks: Sequence[Word], place: Meaning, markings: Sequence[Word] = ()) -> list[Mark]:
    """`markings` are nouns such as "streaks" or "patch", which the looks then belong to."""
    colours = ground_colours(looks)
    if not colours and _BARE_PARTS.issuperset(place.features) and any(word.text == "dark" for word in looks):
        colours = ["black"]
    forms = [form for word in markings or looks for form in word.meaning.forms]
    # The colour of streaks says nothing of the colour that they lie on, nor that of an eyebrow of the eye's.
    if (markings and (forms or place.scope == "bird")) or (place.scope == "detail" and place.features == ("eye",)):
        colours = []
    # A stripe on a cap is not the cap, while an "eyebrow stripe" is the eyebrow.
    implied = () if markings and place.scope != "detail" else place.forms
    marks = [Mark(part_of(feature), "pattern", form) for feature in place.features[:1] for form in implied]
    for feature in place.features:
        marks += [Mark(feature, "colour", colour) for colour in colours]
        if feature == "crown" and place.scope != "bird":  # streaks on the throat or nape do not make a striped head
            marks += [Mark("head", "pattern", {"solid": "plain"}.get(form, form)) for form in forms]
        elif feature != "tail" or place.scope != "bird":
            marks += [Mark(feature, "pattern", form) for form in forms]
        if not markings and place.scope == "part":
            marks += [Mark(feature, "shape", shape) for shape in (_bill_shape(forms) if feature == "bill" else forms)]
    return [mark for mark in marks if mark in COLUMN_OF]


def ground_colours(looks: Sequence[Word]) -> list[str]:
    """ "Greyish brown" is brown, a "white-tipped tail" is not white, and "brown streaked with black" is not black."""
    colours: list[str] = []
    for word, following in pairwise([*looks, Word("", 0, 0)]):
        leads_to_markings = following.kind == "with" or (colours and following.meaning.colour)
        if _marks_it(word) and leads_to_markings and not word.hyphenated:
            break
        tint = following.meaning.colour and word.text != "grey" and word.text.endswith(("ish", "y", "golden", "slate"))
        if word.meaning.colour and not tint and not (following.hyphenated and _marks_it(following)):
            colours.append(word.meaning.colour)
    return colours


def _marks_it(word: Word) -> bool:
    """As "streaked" and "tipped" do."""
    return word.text.endswith("ed") and not word.meaning.colour and not word.text.startswith(("colo", "feather"))


def _bill_shape(forms: Sequence[str]) -> list[str]:
    shapes = {form for form in forms if form in _BILLS}
    return ["needle"] if shapes == {"dagger", "all-purpose"} else sorted(shapes, key=_BILLS.index)[:1]
