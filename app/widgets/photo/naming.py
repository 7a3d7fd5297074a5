"""The guide's answer for a bird: the headline, and the way to put it right."""

import streamlit as st

from widgets.common.add_species import add_species, saved_note
from widgets.common.guides import prepared
from widgets.common.models import start_loading_names
from widgets.common.text import literal, probability_text
from widgets.common.uploads import PhotoQuery
from zslengine.pipelines.grounding.result import Grounding, warning
from zslengine.pipelines.grounding.runs import GroundingRuns, grounding_runs
from zslengine.pipelines.guides.grounding import example_of, named_by_guide, needs_namer
from zslengine.store.guides.guide import FieldGuide


def name_bird(query: PhotoQuery, found: Grounding, guide: FieldGuide, runs: GroundingRuns) -> Grounding | None:
    """None while the guide has nothing to go by."""
    if guide.species and not needs_namer(guide, None, runs):
        return found
    if (namer := prepared(guide)) is None:
        return None
    key = (guide.model, *found.box.tolist())
    if namer.uses_names and key not in query.embeddings:
        with st.spinner("Comparing the bird with the names"):
            query.embeddings[key] = start_loading_names(str(guide.model)).result().embed(query.photo, found.box)
    return named_by_guide(found, namer, query.embeddings[key] if namer.uses_names else None)


def show_headline(
    query: PhotoQuery, found: Grounding, named: Grounding | None, guide: FieldGuide, runs: GroundingRuns
) -> None:
    saved_note()
    overruled = _overruled(named, guide, query.bird_digest())
    is_new = not overruled and (named is None or named.unfamiliar)
    with st.container(horizontal=True, vertical_alignment="center", key="headline"):
        text = f"**{literal(overruled)}** :gray[as you named it]" if overruled else _headline(named, guide)
        st.markdown(text, width="content")
        # A guide's examples must lie in the built-in runs' space.
        is_standing = runs == grounding_runs()
        if st.button(
            "Add this species" if is_new else "Wrong name?",
            icon=":material/add:" if is_new else ":material/edit:",
            type="primary" if is_new else "secondary",
            disabled=not is_standing,
            help=None if is_standing else "Clear *Run* first: guides use the built-in runs.",
        ):
            add_species(guide.name, example_of(found, query.bird_digest()))
        show_credit(query)
    if overruled:
        remedy = " If the model cannot know this name, such as a nickname, change to no model on the Guides page."
        st.caption("The evidence, which this page and its downloads show, says otherwise." + remedy * bool(guide.model))


def show_credit(query: PhotoQuery) -> None:
    """In the headline, which is above the photo in every tab and at every width."""
    if query.credit:
        st.caption(query.credit, width="content")


def _overruled(named: Grounding | None, guide: FieldGuide, digest: str) -> str | None:
    """The species that the viewer gave this very bird, if the evidence does not. Adding it again would not help."""
    owner = next((own.name for own in guide.species if any(each.digest == digest for each in own.examples)), None)
    if named is None or named.unfamiliar:
        return owner
    return None if owner == named.classification.classes[named.classification.likeliest[0]] else owner


def _headline(named: Grounding | None, guide: FieldGuide) -> str:
    if named is None:
        lack = "has only names so far, which are not in use yet" if guide.species else "has no species yet"
        return f"**The guide {literal(guide.name)} {lack}.**"
    report = named.report()
    if named.unfamiliar:
        return f":orange[:material/help:] **{literal(warning(report))}**"
    best, doubt = report["species"][0], "Perhaps " if named.status == "doubtful" else ""
    return f"{doubt}**{literal(best['name'])}** :gray[{probability_text(best['score'])}]"
