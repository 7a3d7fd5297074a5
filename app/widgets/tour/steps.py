"""What the tour says. Each piece of jargon is explained at its first use, and each figure is read from a run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from widgets.common.folders import dataset_in
from widgets.common.text import literal, percent
from zslengine.analysis.embeddings.pairs import make_pair
from zslengine.core.errors import UserError
from zslengine.core.sources import remembered_source
from zslengine.data.splits import Role
from zslengine.methods.model import FindsParts, HasCentres, LinksTerms, ReadsDescriptions, ReadsMarks
from zslengine.methods.registry import built_in_that
from zslengine.store.tables import read_split

COLOURFUL = "Evening_Grosbeak"


@dataclass(frozen=True)
class Step:
    name: str
    page: str
    title: str
    words: Callable[[], str]
    view: Callable[[], dict[str, str]] = dict  # the page's own URL parameters


@cache  # every page offers the tour
def _most_helped() -> tuple[str, float]:
    """The species that gains most from USA, and its accuracy without."""
    pair = make_pair(built_in_that(HasCentres))
    before, after = (pair.by_class(model, "unseen").accuracy for model in pair.models)
    at = np.nanargmax(after - before)
    return pair.atlas.species[at], before[at]


def _gap() -> str:
    species, accuracy = _most_helped()
    return (
        f"The {literal(species)} is *unseen*: it has no labelled photo. Its description "
        "places a diamond, or *semantic centre*, which should lie among its photos. On the left it misses, "
        f"and {percent(accuracy)} are named rightly. It gains most on the right, "
        "where training also saw these photos, unlabelled."
    )


def _usa() -> str:
    metrics = built_in_that(HasCentres).metrics
    return (
        "*Unseen semantic alignment* (USA) has each photo pull the nearest diamond towards it in training. That is "
        "*transductive*: it uses these photos, though never their names. Among the unseen species, accuracy goes from "
        f"{percent(metrics['without_usa']['zsl'])} to {percent(metrics['zsl'])}. Press **Play training** to watch."
    )


def _parts() -> str:
    pck = percent(built_in_that(FindsParts).metrics["pck"])
    return (
        "Descriptions speak of heads, wings and tails, so a detector finds those. It marks *keypoints*, such as the "
        "beak and the eyes, and boxes each part. On unseen species "
        f"{pck} of keypoints land within a tenth of the bird's size of the "
        "right spot, a share known as *PCK*."
    )


def _words() -> str:
    return (
        "A second model links each word, or *term*, of a species' Wikipedia article to the parts, and is never told "
        "which belongs where. A stronger colour is a stronger link; click a cell for its evidence. From articles "
        f"alone it names {percent(built_in_that(LinksTerms).metrics['zsl'])} of unseen photos rightly."
    )


def _marks() -> str:
    agreement = percent(built_in_that(ReadsMarks).metrics["colour_agreement"])
    return (
        "*Field marks* are what a birder would note: each part's colour, pattern and shape. They are read from the "
        f"photo itself, and on unseen species {agreement} of the colours agree with the data set's record of that "
        "species. Choose **Upload** to try a bird of your own."
    )


def _describe() -> str:
    accuracy = percent(built_in_that(ReadsDescriptions).metrics["zsl"])
    return (
        "A description is all that a new class needs. Change the words on the left, and the photos that fit them "
        f"best come first. Given Wikipedia's articles, this model names {accuracy} "
        "of unseen photos rightly."
    )


def _unseen_photo() -> dict[str, str]:
    """One that is on this machine, if any is."""
    with suppress(UserError, OSError):  # the Photo page reports a bad folder
        if (folder := remembered_source("data")) and (dataset := dataset_in(folder)).images:
            split = read_split(built_in_that(ReadsMarks))
            if paths := {split.paths[row] for row in split.rows(Role.TEST_UNSEEN)} & set(dataset.paths):
                return {"photo": min(paths, key=lambda path: (COLOURFUL not in path, path))}
    return {}


STEPS = (
    Step("gap", "embeddings", "The gap", _gap, lambda: {"species": _most_helped()[0]}),
    Step("usa", "embeddings", "What USA does", _usa),
    Step("parts", "parts", "The parts", _parts),
    Step("words", "terms", "The words", _words, lambda: {"only": "Visual terms"}),
    Step("marks", "photo", "One photo", _marks, _unseen_photo),
    Step("describe", "describe", "Your turn", _describe),
)
