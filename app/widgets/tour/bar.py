"""A tour of the real pages, in a bar at the foot of the window. Its step is the URL's `tour`."""

import streamlit as st

from widgets.common.address import amend_address, just_arrived
from widgets.tour.steps import STEPS, Step
from zslengine.core.workspace import bundled


def tour(page_title: str) -> None:
    """A link with a step of another page, or with none, gets the offer."""
    name = st.query_params.get("tour")
    at = next((at for at, step in enumerate(STEPS) if (step.name, step.page) == (name, page_title.lower())), None)
    offer = st.container(key="tour-offer", width="content")  # on the tour too, so that the page below keeps its place
    if at is None:
        with offer:
            _link(STEPS[0], "Take the tour", ":material/explore:", with_view=False)
        return
    step = STEPS[at]
    if just_arrived() and list(st.query_params) == ["tour"]:
        amend_address(step.view())
    text = f"**{at + 1} of {len(STEPS)}. {step.title}.** {step.words()}"
    with st.bottom.container(key="tour"):
        words, controls = st.columns([4, 1], vertical_alignment="center")
        script = (bundled("assets") / "tour.js").read_text(encoding="utf-8")
        st.components.v2.component("tour", js=script)(key="tour-script", data={"words": text, "subject": step.subject})
    words.markdown(text)
    with controls.container(horizontal=True, gap="xxsmall", vertical_alignment="center", horizontal_alignment="right"):
        if at > 0:
            _link(STEPS[at - 1], "Back", ":material/arrow_back:")
        if at + 1 < len(STEPS):
            _link(STEPS[at + 1], "Next", ":material/arrow_forward:")
        st.button("End", type="tertiary", icon=":material/close:", on_click=_end)


def _link(step: Step, label: str, icon: str, *, with_view: bool = True) -> None:
    """An open map heeds only the link's own view. The offer has none, so that no page reads data for its sake."""
    query = {"tour": step.name, **(step.view() if with_view else {})}
    st.page_link(f"views/{step.page}.py", label=label, icon=icon, query_params=query)


def _end() -> None:
    st.query_params.pop("tour", None)
