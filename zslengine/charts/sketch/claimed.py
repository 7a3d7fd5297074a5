"""The sketch of what a text claims."""

from collections.abc import Iterable, Sequence

import numpy as np

from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, Mark
from zslengine.birds.phrases.phrase import Phrase
from zslengine.charts.sketch.drawing import sketch

_NARROWEST_FIRST = ("part", "region", "bird", "detail")  # a small patch is only trim


def claimed_sketch(claimed: Iterable[Mark], keypoints: np.ndarray | None = None) -> str:
    """Of two marks that answer one question, the earlier leads: it is the ground colour, and the later the trim."""
    marks = np.zeros(len(MARKS))
    for place, mark in enumerate(dict.fromkeys(claimed)):
        marks[COLUMN_OF[mark]] = 1 - place / len(MARKS) / 2
    return sketch(marks, keypoints)


def marks_to_paint(phrases: Sequence[Phrase]) -> list[Mark]:
    """Of one plumage, the male's if the text has several. In "a red bird with a white throat" the throat is white."""
    stated = [phrase for phrase in phrases if phrase.marks and not phrase.negated]
    usual = [phrase for phrase in stated if phrase.plumage in ("", "male")]
    marks: list[Mark] = []
    scopes: dict[tuple[str, str], str] = {}
    for phrase in sorted(usual or stated, key=lambda phrase: _NARROWEST_FIRST.index(phrase.scope)):
        for mark in phrase.marks:
            if phrase.scope in (scopes.setdefault(mark[:2], phrase.scope), "detail"):
                marks.append(mark)
    return marks
