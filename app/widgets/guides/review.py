"""A sorted folder's photos, the most doubtful first."""

import math
from collections import Counter
from typing import get_args

import streamlit as st
from PIL import Image, ImageOps, ImageStat

from widgets.common.text import literal, probability_text, reporting_errors
from widgets.guides.corrections import correction_buttons, last_correction
from zslengine.guides.ranking import Status
from zslengine.guides.telling_marks import TellingMark
from zslengine.pipelines.sorting.sorted_folder import SortedFolder, SortedPhoto, printable

PER_ROW, PER_PAGE = 4, 12
THUMBNAIL = (480, 320)
_COLOURS = {"named": "green", "doubtful": "orange", "not listed": "violet", "no bird": "gray", "unreadable": "red"}
_HOW_TO_READ = (
    "The most doubtful come first. Each pair of field marks sets the species against the runner-up, "
    "and the one in bold is what this photo shows."
)


def review_grid(folder: SortedFolder) -> None:
    photos = _chosen(folder)
    with st.container():
        if not last_correction(folder):
            st.caption(_HOW_TO_READ if photos else "No photo is of this kind.")
    cards = st.container()
    with st.container(horizontal_alignment="center"):
        pages = math.ceil(len(photos) / PER_PAGE)
        page = st.pagination(pages, key="page", bind="query-params") if pages > 1 else 1
    shown = photos[(page - 1) * PER_PAGE : page * PER_PAGE]
    for start in range(0, len(shown), PER_ROW):
        for photo, cell in zip(shown[start:], cards.columns(PER_ROW), strict=False):
            card = cell.container(border=True, gap="xsmall", height="stretch", key=f"review-{shown.index(photo)}")
            with card, reporting_errors():
                _card(folder, photo)


def _chosen(folder: SortedFolder) -> list[SortedPhoto]:
    def to_first_page() -> None:
        st.session_state["page"] = 1

    found = Counter(photo.species for photo in folder.photos if photo.species and photo.status != "not listed")
    with st.container(horizontal=True, vertical_alignment="center"):
        status = st.segmented_control(
            "Show",
            [own.capitalize() for own in ("all", *get_args(Status), "corrected")],
            default="All",
            wrap=True,
            required=True,
            key="status",
            bind="query-params",
            on_change=to_first_page,
            label_visibility="collapsed",
        ).lower()
        species = st.selectbox(
            "Only the species",
            sorted(found),
            index=None,
            placeholder=f"All {len(found):,} species found",
            key="named",
            bind="query-params",
            on_change=to_first_page,
            label_visibility="collapsed",
            width=260,
        )
    return [
        photo
        for photo in folder.for_review()
        if (status in ("all", photo.status) or (status == "corrected" and photo.corrected))
        and (species is None or (photo.species == species and photo.status != "not listed"))
    ]


def _card(folder: SortedFolder, photo: SortedPhoto) -> None:
    path = printable(photo.photo)
    if picture := _thumbnail(folder, photo):
        st.image(picture, width="stretch", output_format="JPEG", alt=f"The photo {path}")
    elif not photo.file.error:
        st.caption("The file has been moved or changed since it was sorted.")
    badge = ":blue-badge[corrected]" if photo.corrected else f":{_COLOURS[photo.status]}-badge[{photo.status}]"
    st.markdown(f"{badge} :small[:gray[{literal(path)}]]")
    st.markdown(_answers(photo))
    if photo.status in ("named", "doubtful") and not photo.corrected:
        lines = list(map(_mark, folder.telling_marks(photo)))
        if photo.runner_up and not lines:
            lines.append(":gray[No known mark tells the two apart. Descriptions or photos of both would help.]")
        if kinds := folder.named_by(photo):
            lines.append(f":gray[By {', '.join(kinds)}]")
        if lines:
            st.markdown("  \n".join(f":small[{line}]" for line in lines))
    if not photo.file.error:
        st.space("stretch")
        correction_buttons(folder, photo, picture)


def _answers(photo: SortedPhoto) -> str:
    if photo.file.error:
        return f":small[{literal(photo.file.error)}]"
    if photo.status == "no bird":
        return "**No bird**"
    if photo.corrected:
        return f"**{literal(str(photo.species)) if photo.status == 'named' else 'None of these'}**"
    answers = [(photo.species, photo.score), (photo.runner_up, photo.runner_up_score)]
    if photo.status != "named":
        answers.insert(0 if photo.status == "not listed" else 2, ("None of these", photo.unlisted))
    (best, chance), *others = [(literal(name), probability_text(score or 0)) for name, score in answers if name]
    return "  \n".join([f"**{best}** {chance}", *(f"{name} :gray[{score}]" for name, score in others)])


def _mark(mark: TellingMark) -> str:
    sides = {"species": mark.of_species or "unknown", "rival": mark.of_rival or "unknown"}
    return " :gray[vs] ".join(f"**{text}**" if side == mark.favours else text for side, text in sides.items())


@st.cache_data(max_entries=120, ttl="10m", show_spinner=False, hash_funcs={SortedPhoto: lambda own: own.file.digest})
def _thumbnail(_folder: SortedFolder, photo: SortedPhoto) -> Image.Image | None:
    picture = _folder.picture(photo)
    if picture is None:
        return None
    return ImageOps.pad(picture, THUMBNAIL, color=tuple(map(round, ImageStat.Stat(picture).mean)))
