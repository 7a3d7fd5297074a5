"""Whether a photo's field marks bear out a phrase of a description."""

from typing import Literal, NamedTuple

import numpy as np

from zslengine.birds.marks.vocabulary import SHOWN_FROM, TRAITS, Trait
from zslengine.birds.phrases.phrase import Phrase

Verdict = Literal["supports", "contradicts", "unclear", "hidden"]

UNLIKELY = 0.2
# A mark this close to its trait's likeliest is one of the things that the photo shows.
_CLOSE_TO_BEST = 0.75
# Answers that people give for one and the same bird.
_NEAR = (
    {"brown", "rufous", "buff"}, {"olive", "green"}, {"olive", "brown"}, {"olive", "yellow"}, {"olive", "grey"},
    {"red", "orange", "rufous"}, {"red", "pink"}, {"pink", "buff", "orange"}, {"orange", "yellow"}, {"buff", "white"},
    {"buff", "yellow"}, {"blue", "purple"}, {"grey", "black"}, {"grey", "white"}, {"grey", "brown"},
    {"striped", "spotted"}, {"striped", "multi-coloured"}, {"hooked", "hooked seabird", "curved"},
    {"dagger", "needle", "all-purpose"}, {"forked", "notched"}, {"rounded", "fan-shaped", "squared"},
    {"rounded", "broad"}, {"pointed", "tapered", "long"},
)  # fmt: skip


class _Judged(NamedTuple):
    trait: Trait
    verdict: Verdict
    differs: bool  # the trait's shown mark is none that the phrase claims


def verdicts(phrase: Phrase, probabilities: np.ndarray) -> dict[str, Verdict]:
    """For each part of the phrase. `probabilities` is each mark's confidence in the photo, zero for a hidden trait."""
    found: dict[str, list[_Judged]] = {part: [] for part in phrase.parts}
    for trait in TRAITS:
        if trait.part in found and probabilities[trait.columns].any():
            claimed = {mark.value for mark in phrase.marks if mark[:2] == (trait.feature, trait.kind)}
            seen = dict(zip(trait.values, probabilities[trait.columns].tolist(), strict=True))
            if claimed:
                found[trait.part].append(_Judged(trait, _judge(phrase, trait, claimed, seen), _differs(claimed, seen)))
            elif not phrase.marks and trait.feature in phrase.features:  # such as "long legs"
                found[trait.part].append(_Judged(trait, "unclear", differs=False))
    return {part: _overall(phrase, judged) for part, judged in found.items()}


def _differs(claimed: set[str], seen: dict[str, float]) -> bool:
    return max(seen.values()) >= SHOWN_FROM and max(seen, key=seen.__getitem__) not in claimed


def _judge(phrase: Phrase, trait: Trait, claimed: set[str], seen: dict[str, float]) -> Verdict:
    best, probability = max(seen.values()), max(seen[value] for value in claimed)
    if phrase.negated:
        if probability >= SHOWN_FROM:
            # White on a wing need not be the white wing bars that are denied.
            return "unclear" if phrase.scope == "detail" and trait.kind == "colour" else "contradicts"
        return "supports" if probability < UNLIKELY and probability < best else "unclear"
    # A head can be capped and masked at once, so only a plain one rules a pattern out.
    is_one_of_many = trait.feature == "head" and "plain" not in claimed
    if probability >= SHOWN_FROM or (probability >= UNLIKELY and probability >= _CLOSE_TO_BEST * best):
        has_room = is_one_of_many and seen["plain"] < best
        return "unclear" if _differs(claimed, seen) and not has_room else "supports"
    if is_one_of_many:
        best = seen["plain"]
    near = claimed.union(*(group for group in _NEAR if group & claimed)) & seen.keys()
    rival = max((seen[value] for value in seen.keys() - near), default=0.0)
    clearly_other = min(rival, best) >= SHOWN_FROM and rival > max(seen[value] for value in near)
    return "contradicts" if clearly_other and probability < UNLIKELY and phrase.scope != "detail" else "unclear"


def _overall(phrase: Phrase, judged: list[_Judged]) -> Verdict:
    """Colour decides where it can: a red cap does not support "black cap" by being a cap."""
    if not judged:
        return "hidden"
    colours = [own for own in judged if own.trait.kind == "colour"]
    if {own.verdict for own in colours} - {"unclear"} == {"contradicts"}:
        return "contradicts"
    said = {own.verdict for own in judged} - {"unclear"}
    verdict = said.pop() if len(said) == 1 else "unclear"
    # No tick stands beside a mark that says otherwise, though white bars may lie on a black wing.
    rivals = [own for own in judged if own.differs and own.verdict != "supports"]
    if phrase.scope == "detail" and len(colours) < len(judged):
        rivals = [own for own in rivals if own.trait.kind != "colour"]
    return "unclear" if verdict == "supports" and rivals and not phrase.negated else verdict
