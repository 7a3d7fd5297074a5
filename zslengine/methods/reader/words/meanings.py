"""What each word means: learnt from photos if captions use it, or else taken from the nearest word that they do use."""

from collections.abc import Iterator, Mapping

import numpy as np

from zslengine.birds.marks.vocabulary import COLOURS, FEATURES
from zslengine.birds.phrases.vocabulary import Meaning
from zslengine.methods.common.whitening import unit
from zslengine.methods.reader.pointing.pointer import Pointer
from zslengine.methods.reader.words.kinds import Embed

WELL_KNOWN_FROM = 25  # uses in the captions
# A word is a place if a site gets this much of its attention. Any site with this share of that is part of the place.
PLACE_FROM, ALSO_FROM = 0.25, 0.5
# Cosines: between the learnt looks of a word and of a colour, and between two words by the text encoder.
COLOUR_FROM, SAME_FROM = 0.75, 0.75


def learn_meanings(
    kinds: Mapping[str, str], pointer: Pointer, embed: Embed, listed: Mapping[str, Meaning]
) -> dict[str, Meaning]:
    """The `listed` meanings are kept as they are. All others are learnt."""
    common = [word for word, uses in zip(pointer.words, pointer.uses, strict=True) if uses >= WELL_KNOWN_FROM]
    learnt = {word: _from_photos(word, kinds[word], pointer) for word in common if word in kinds}
    meanings = {word: meaning for word, meaning in learnt.items() if meaning} | dict(listed)
    anchors = [word for word in common if word in meanings]
    sites = {word: FEATURES[pointer.attention([word]).argmax()] for word in anchors}
    rare = [word for word in listed if not set(word.split()) <= set(common)]
    for word, nearest in _by_nearness(rare, anchors, embed):
        own = listed[word]
        likeness = {anchor: _likeness(own, meanings[anchor], sites[anchor]) for anchor, _ in nearest}
        if nearest[0][1] >= SAME_FROM and meanings[nearest[0][0]] == own:  # as "cheek" is to "cheeks"
            likeness = {nearest[0][0]: 1}
        if any(likeness.values()):
            meanings[word] = own._replace(same_as=max(likeness, key=likeness.__getitem__))
    unknown = [word for word in kinds if word not in meanings and " " not in word]
    for word, nearest in _by_nearness(unknown, [word for word in meanings if " " not in word], embed):
        if meaning := _borrowed(kinds[word], nearest, meanings, is_captioned=word in pointer.rows):
            meanings[word] = meaning
    return meanings


def _by_nearness(words: list[str], others: list[str], embed: Embed) -> Iterator[tuple[str, list[tuple[str, float]]]]:
    """With cosines. Without a text encoder all are 0, and the others keep their order."""
    for word, cosines in zip(words, embed(words) @ embed(others).T if words and others else (), strict=False):
        yield word, [(others[at], cosines[at]) for at in np.argsort(-cosines, kind="stable")]


def _from_photos(word: str, kind: str, pointer: Pointer) -> Meaning | None:
    if kind == "place":
        attention = pointer.attention([word])
        features = tuple(
            own for own, share in zip(FEATURES, attention, strict=True) if share >= ALSO_FROM * max(attention)
        )
        scope = "part" if len(features) == 1 else "region"
        return Meaning("place", features=features, scope=scope) if max(attention) >= PLACE_FROM else None  # type: ignore[arg-type]
    if kind != "look":
        return Meaning("marking" if kind == "marking" else "bird")
    look = unit(pointer.looks[pointer.rows[word]])
    cosines = {colour: look @ unit(pointer.looks[pointer.rows[colour]]) for colour in COLOURS if colour in pointer.rows}
    colour = max(cosines, key=cosines.__getitem__, default="")
    return Meaning("look", colour if colour and cosines[colour] >= COLOUR_FROM else "")


def _borrowed(
    kind: str, nearest: list[tuple[str, float]], meanings: Mapping[str, Meaning], *, is_captioned: bool
) -> Meaning | None:
    word, cosine = next(((own, cosine) for own, cosine in nearest if meanings[own].kind == kind), ("", 0))
    if cosine >= SAME_FROM:
        meaning = meanings[word]._replace(same_as=meanings[word].same_as or word)
        # A place that people seldom name is most often a small one.
        return meaning._replace(scope="detail") if kind == "place" and not is_captioned else meaning
    # Even with no meaning, such a word lets the grammar read through "royal blue".
    return Meaning("look") if kind == "look" else Meaning("marking") if kind == "marking" else None


def _likeness(first: Meaning, second: Meaning, site: str) -> int:
    """Zero unless the second, whose learnt place is `site`, can stand in for the first."""
    if first.kind != second.kind or not (first.colour or first.features or first.forms):
        return 0
    if first.kind == "place":
        alike = 2 * (first.features == second.features) + (first.forms == second.forms)
        return (site in first.features) * (1 + alike) + 4 * (site == first.features[0])
    near = {"rufous": "brown", "buff": "brown", "olive": "green"}.get(first.colour, first.colour)
    return ((first.colour == second.colour) + (second.colour in (first.colour, near))) * (first.forms == second.forms)
