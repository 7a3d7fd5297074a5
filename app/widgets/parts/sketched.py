"""The gallery without photos: the stored detections, on sketches."""

from itertools import chain, zip_longest

import streamlit as st

from widgets.common.sketches import STAND_IN, show_sketch
from widgets.common.text import literal, seen_badge
from widgets.parts.gallery import page_of_cells
from zslengine.analysis.stored_birds import StoredBirds
from zslengine.birds.anatomy import BIRD
from zslengine.data.anatomy import is_present


def sketched_gallery(birds: StoredBirds, species: str | None, part: str | None) -> None:
    """The first photo of every species, then the second of each, and so on."""
    by_species = [birds.posed[species]] if species else birds.posed.values()
    paths = list(filter(None, chain.from_iterable(zip_longest(*by_species))))
    for at, cell in page_of_cells(len(paths), per_row=4, gap="small"):
        bird = birds[paths[at]]
        with cell.container(gap="xxsmall"):
            show_sketch(bird, boxed=True, only=part, large=True)
            label = f"{literal(bird.species)} {seen_badge(bird.seen)}"
            st.page_link("views/photo.py", label=label, query_params={"photo": bird.path})
            if unboxed := [name for name, found in zip(BIRD.parts, is_present(bird.parts), strict=True) if not found]:
                st.caption(f"No box: {', '.join(unboxed)}.")
    st.caption(
        f"Sketches of {len(paths):,} test photos, whole birds first. The boxes and dots are the detector's, and the "
        f"bird is fitted to the dots. {STAND_IN}"
    )
