"""Which phrases of a description to tie to which places on a bird, as on a plate in a field guide."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zslengine.birds.marks.vocabulary import FEATURES, Mark, part_of
from zslengine.birds.phrases.phrase import Phrase
from zslengine.birds.phrases.verdicts import Verdict, verdicts

MOST_PHRASES, PER_PLACE = 9, 2
SPARSE_BELOW = 6  # only a plate with fewer phrases takes long or repeated ones
LONG_FROM = 36  # characters
# Where a head's pattern lies, if not on the crown.
_HEAD_PLACES = {"eyebrow": "eye", "eyering": "eye", "eyeline": "eye", "masked": "eye", "malar": "throat"}
_NARROWEST_FIRST = ("part", "detail", "region", "bird")
# A phrase about several places goes to the first of these that is free.
_PLAINEST_FIRST = ("breast", "wing", "crown", "back", "belly", "tail", "throat", "bill", "nape", "leg", "eye")


_Judged = tuple[Phrase, dict[str, Verdict]]  # by place


class Callout(NamedTuple):
    phrase: Phrase
    verdict: Verdict  # of this place alone


def place_of(mark: Mark) -> str:
    """One of the `FEATURES`."""
    return _HEAD_PLACES.get(mark.value, "crown") if mark.feature == "head" else mark.feature


def callouts(phrases: Sequence[Phrase], marks: np.ndarray, in_view: Sequence[str]) -> dict[str, list[Callout]]:
    """By place, of those `in_view`. A contradicted phrase is as welcome as a supported one."""
    judged = [(phrase, said) for phrase in phrases if (said := _by_place(phrase, marks, in_view))]
    plumage = _likeliest_plumage(judged)
    judged = [(phrase, said) for phrase, said in judged if phrase.plumage in ("", plumage)]
    judged = sorted(_without_rivals(judged), key=lambda own: _precedence(*own))
    tied: dict[str, list[Callout]] = {place: [] for place in _PLAINEST_FIRST if place in in_view}

    def tie(phrase: Phrase, said: dict[str, Verdict], room: int, *, once: bool) -> None:
        everywhere = [own.phrase for place in tied.values() for own in place]
        is_said = any(_say_the_same(phrase, other) for other in everywhere)
        most = MOST_PHRASES if once and len(phrase.text) < LONG_FROM else SPARSE_BELOW
        if len(everywhere) >= most or (once and is_said):
            return
        for place, own in tied.items():
            if place in said and len(own) < room and (said[place] == _usual(said) or not once):
                own.append(Callout(phrase, said[place]))
                return

    for phrase, said in judged:
        tie(phrase, said, 1, once=True)
    for phrase, said in judged:  # "black wings and tail" speaks for both
        if phrase.scope != "bird":
            tie(phrase, said, 1, once=False)
    for phrase, said in judged:
        if phrase.scope != "bird" and _usual(said) != "unclear" and len(phrase.text) < LONG_FROM:
            tie(phrase, said, PER_PLACE, once=True)
    return {place: own for place, own in tied.items() if own}


def _by_place(phrase: Phrase, marks: np.ndarray, in_view: Sequence[str]) -> dict[str, Verdict]:
    said: dict[str, Verdict] = {}
    for place in in_view:
        own = tuple(mark for mark in phrase.marks if place_of(mark) == place)
        if own or (not phrase.marks and place in phrase.features):
            said[place] = verdicts(replace(phrase, marks=own), marks)[part_of(place)]
    return {place: said[place] for place in FEATURES if said.get(place, "hidden") != "hidden"}


def _without_rivals(judged: list[_Judged]) -> list[_Judged]:
    """An article also speaks of other plumages and species without saying so, and then disagrees with itself.

    So a denial of what it affirms is left out, and of its colours for the whole bird only the best fit stays.
    """
    affirmed = {mark for phrase, _ in judged if not phrase.negated and phrase.scope != "bird" for mark in phrase.marks}
    on_parts = [own for own in judged if own[0].scope != "bird" and not (own[0].negated and affirmed & {*own[0].marks})]
    # No one place can judge "black and white", and a red bird may have the black wings that the text gives it.
    coloured = {mark.feature for mark in affirmed if mark.kind == "colour"}
    plain = [
        (phrase, rest)
        for phrase, said in judged
        if phrase.scope == "bird" and len({mark.value for mark in phrase.marks}) == 1
        if (rest := {place: verdict for place, verdict in said.items() if place not in coloured})
    ]
    return on_parts + sorted(plain, key=lambda own: -list(own[1].values()).count("supports"))[:1]


def _precedence(phrase: Phrase, said: dict[str, Verdict]) -> tuple[int, ...]:
    """First what is decided, short, about one place and gives a colour."""
    is_open, is_long = _usual(said) == "unclear", len(phrase.text) >= LONG_FROM
    lacks_colour = all(mark.kind != "colour" for mark in phrase.marks)
    return is_open, is_long, _NARROWEST_FIRST.index(phrase.scope), lacks_colour, len(phrase.text)


def _usual(said: dict[str, Verdict]) -> Verdict:
    """The verdict of most places, so that no phrase is judged by its exception."""
    counts = Counter(said.values())
    if counts["supports"] == counts["contradicts"]:
        return "unclear" if counts["unclear"] else "contradicts"
    return "supports" if counts["supports"] > counts["contradicts"] else "contradicts"


def _likeliest_plumage(judged: list[_Judged]) -> str:
    """A male does not contradict his species by being unlike the female."""
    leads: Counter[str] = Counter()
    for phrase, said in judged:
        if phrase.plumage:
            leads[phrase.plumage] += (_usual(said) == "supports") - (_usual(said) == "contradicts")
    best = max(leads, key=leads.__getitem__, default="")
    # Where the text's only word on plumage is the female's, the rest of it is the male's.
    return "" if leads[best] < 0 and "male" not in leads else best


def _say_the_same(one: Phrase, other: Phrase) -> bool:
    same_claim = bool(one.marks) and set(one.marks) == set(other.marks)
    return one.negated == other.negated and (same_claim or one.text.casefold() == other.text.casefold())
