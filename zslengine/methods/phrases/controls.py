"""Spoil the articles on purpose, to see what a text model's accuracy rests on."""

import re
from collections.abc import Sequence

import numpy as np

from zslengine.birds.phrases.lexicon import VISUAL_WORDS
from zslengine.data.dataset import species_name


def without_names(classes: Sequence[str], articles: Sequence[str]) -> list[str]:
    """Every class's name goes from every article. So does each word of a name, unless it is visual, as "red" is."""
    names = [re.findall(r"\w+", species_name(name).casefold()) for name in classes]
    words = {word for name in names for word in name} - VISUAL_WORDS
    # CUB writes "Brewer Blackbird" for "Brewer's blackbird".
    whole = [r"(?:\s?['\u2019]s)?[\s-]*".join(name) for name in sorted(names, key=len, reverse=True)]
    pattern = re.compile(rf"\b(?:{'|'.join([*whole, *sorted(words)])})(?:e?s)?\b", re.IGNORECASE)
    return [pattern.sub("it", article) for article in articles]


def shuffled(articles: Sequence[str], seed: int) -> list[str]:
    """No class keeps its own article."""
    order = np.random.default_rng(seed).permutation(len(articles))
    donor = dict(zip(order, np.roll(order, 1), strict=True))
    return [articles[donor[row]] for row in range(len(articles))]
