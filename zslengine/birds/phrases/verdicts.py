"""Whether a photo's field marks bear out a phrase of a description."""

from typing import Literal

import numpy as np

from zslengine.birds.marks.vocabulary import TRAITS, Trait
from zslengine.birds.phrases.phrase import Phrase

Verdict = Literal["supports", "contradicts", "unclear", "hidden"]

LIKELY = 0.5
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


def verdicts(phrase: Phrase, probabilities: np.ndarray) -> dict[str, Verdict]:
    """For each part of the phrase. `probabilities` is each mark's confidence in the photo, zero for a hidden trait."""
    found: dict[str, list[tuple[Trait, Verdict]]] = {part: [] for part in phrase.parts}
    for trait in TRAITS:
        claimed = {mark.value for mark in phrase.marks if mark[:2] == (trait.feature, trait.kind)}
        if claimed and probabilities[trait.columns].any():
            seen = dict(zip(trait.values, probabilities[trait.columns].tolist(), strict=True))
            found[trait.part].append((trait, _judge(phrase, trait, claimed, seen)))
    return {part: _overall(judged) for part, judged in found.items()}


def _judge(phrase: Phrase, trait: Trait, claimed: set[str], seen: dict[str, float]) -> Verdict:
    best, probability = max(seen.values()), max(seen[value] for value in claimed)
    if phrase.negated:
        if probability >= LIKELY:
            # White on a wing need not be the white wing bars that are denied.
            return "unclear" if phrase.scope == "detail" and trait.kind == "colour" else "contradicts"
        return "supports" if probability < UNLIKELY and probability < best else "unclear"
    if probability >= LIKELY or (probability >= UNLIKELY and probability >= _CLOSE_TO_BEST * best):
        return "supports"
    # A head can be capped and masked at once, so only a plain one rules a pattern out.
    if trait.feature == "head" and "plain" not in claimed:
        best = seen["plain"]
    near = claimed.union(*(group for group in _NEAR if group & claimed)) & seen.keys()
    rival = max((seen[value] for value in seen.keys() - near), default=0.0)
    clearly_other = min(rival, best) >= LIKELY and rival > max(seen[value] for value in near)
    return "contradicts" if clearly_other and probability < UNLIKELY and phrase.scope != "detail" else "unclear"


def _overall(judged: list[tuple[Trait, Verdict]]) -> Verdict:
    """Colour decides where it can: a red cap does not support "black cap" by being a cap."""
    if not judged:
        return "hidden"
    by_colour = {verdict for trait, verdict in judged if trait.kind == "colour"} - {"unclear"}
    if by_colour == {"contradicts"}:
        return "contradicts"
    said = {verdict for _, verdict in judged} - {"unclear"}
    return said.pop() if len(said) == 1 else "unclear"
