"""Sketches of birds: in place of CUB's missing photos, and of what a text claims."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st
from PIL import ImageOps

from widgets.common.runs import BY_CONTENT
from widgets.common.text import literal
from widgets.common.uploads import PhotoQuery
from zslengine.analysis.stored_birds import StoredBird, StoredBirds, sketching_detector
from zslengine.birds.phrases.phrase import Phrase
from zslengine.charts.sketch.claimed import claimed_sketch, marks_to_paint
from zslengine.charts.sketch.drawing import HEIGHT, WIDTH, sketch, svg_url
from zslengine.charts.sketch.plumage import PAPER
from zslengine.pipelines.grounding.result import Grounding
from zslengine.store.run import RunFolder

STAND_IN = (
    "A sketch is painted from the field marks that were read in the photo. A doubtful colour is thin, and an unknown "
    "one is left unpainted."
)
_CLAIMS = (
    "The sketches share the photo's pose. What a text does not say, or the photo does not show, is left unpainted. "
    "Of several plumages in a text, the male's is drawn."
)
_CELL_WIDTH = 170  # two fit side by side on a phone


@st.cache_resource(max_entries=2, show_spinner=False, hash_funcs=BY_CONTENT)
def _stored_birds(detector: RunFolder) -> StoredBirds:
    return StoredBirds(detector)


def birds_of(run: RunFolder) -> StoredBirds | None:
    """None if the run's photos cannot be sketched."""
    detector = sketching_detector(run)
    return _stored_birds(detector) if detector else None


def stored_bird(run: RunFolder, path: str) -> StoredBird | None:
    birds = birds_of(run)
    return birds[path] if birds and path in birds else None


def sketch_for_map(run: RunFolder, path: str) -> dict[str, str] | None:
    bird = stored_bird(run, path)
    return {"url": svg_url(sketch(bird.marks, bird.keypoints)), "kind": "sketch"} if bird else None


def show_sketch(bird: StoredBird, *, boxed: bool = False, only: str | None = None, large: bool = False) -> None:
    """`boxed` adds the detected parts: all, or `only` one."""
    svg = sketch(bird.marks, bird.keypoints, parts=bird.parts if boxed else None, only=only, large=large)
    st.image(svg, width="stretch", alt=f"A sketch of {bird.species}")


def show_claims(phrases: Sequence[Phrase], source: str, keypoints: np.ndarray | None = None) -> None:
    """`keypoints` give it the pose of a photo's bird."""
    svg = claimed_sketch(marks_to_paint(phrases), keypoints)
    st.image(svg, literal(f"What {source} claims"), width="stretch", alt="A sketch of what the text claims")


def show_beside_claims(query: PhotoQuery, found: Grounding, texts: Mapping[str, Sequence[Phrase]]) -> None:
    """`texts` are by title, such as "your description"."""
    row = st.container(horizontal=True)
    photo, seen, *claims = (row.container(width=_CELL_WIDTH) for _ in range(2 + len(texts)))
    padded = ImageOps.pad(query.thumbnail().convert("RGB"), (WIDTH, HEIGHT), color=PAPER)
    photo.image(padded, "The photo", width="stretch", alt="The bird in the photo")
    svg = sketch(found.marks, found.keypoints)
    seen.image(svg, "What the photo shows", width="stretch", alt="A sketch of the marks that were read in the photo")
    for cell, (title, phrases) in zip(claims, texts.items(), strict=True):
        with cell:
            show_claims(phrases, title, found.keypoints)
    st.caption(_CLAIMS)
