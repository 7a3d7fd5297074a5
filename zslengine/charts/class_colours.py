"""Colours for many classes. A colour is used again only far away on the map, where a label tells the two apart."""

import re

import numpy as np
from PIL import ImageColor

# Of middling lightness, so that each shows on a light and on a dark page.
PALETTE = (
    "#3B82C4", "#E8833A", "#3FA35B", "#D9485F", "#9467BD", "#17A9B8", "#C9A400", "#E377C2",
    "#A0694B", "#7FA82B", "#6672E5", "#D95F18", "#1B9E85", "#B8489B", "#64A8E0", "#F08C86",
)  # fmt: skip
ALIKE_WITHIN = 70  # the distance in RGB below which two colours start to look the same


def group_of(species: str) -> str:
    """The name's last word: sparrow, gull. NABirds adds a plumage in brackets."""
    return (re.sub(r"\(.*?\)", "", species).replace("_", " ").split() or [species])[-1].casefold()


def spread_colours(positions: np.ndarray, owners: np.ndarray, order: np.ndarray) -> list[str]:
    """A colour for each of `positions`. Those with one owner share it, and the owners choose in `order`."""
    channels = np.array([ImageColor.getrgb(colour) for colour in PALETTE])
    similarity = np.exp(-((np.linalg.norm(channels[:, None] - channels, axis=-1) / ALIKE_WITHIN) ** 2))
    colours = np.full(len(positions), -1)
    for owner in dict.fromkeys(order.tolist()):
        own = owners == owner
        apart = np.linalg.norm(positions[:, None] - positions[own], axis=-1).min(axis=1)
        taken = colours >= 0
        clash = similarity[:, colours[taken]] / (apart[taken] + 1e-6)
        colours[own] = np.argmin(clash.max(axis=1, initial=0) + 0.2 * clash.sum(axis=1))
    return [PALETTE[colour] for colour in colours]
