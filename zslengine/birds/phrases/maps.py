"""Where a phrase holds on a bird. This imports no torch, so pages can hold these."""

from typing import NamedTuple

import numpy as np


class BirdLooks(NamedTuple):
    """One bird, in the space of a reader's phrases. Sites are the `FEATURES`; positions are relative to the crop."""

    sites: np.ndarray  # (sites, width)
    visible: np.ndarray  # (sites,) flags
    centres: np.ndarray  # (sites, 2)
    patches: np.ndarray  # (rows, columns, width)
    shares: np.ndarray  # (sites, rows, columns) how much each patch belongs to each site
    on_bird: np.ndarray  # (rows, columns) from 0 to 1
    marks: np.ndarray  # (marks,) confidences; zero for what is out of view


class PhraseMap(NamedTuple):
    phrase: str
    score: float  # the chance that it is true of the photo
    part: str
    point: tuple[float, float]  # where it shows most
    heat: np.ndarray  # (rows, columns) over the bird's box, 1 at its highest
    in_view: bool
    unused: tuple[str, ...]  # its words that counted for nothing


class PhraseLinks(NamedTuple):
    phrases: list[str]
    parts: list[str]
    strengths: np.ndarray  # (parts, phrases); each column adds up to 1
