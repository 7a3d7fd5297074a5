"""The likeliest species, the evidence for the first, and why one leads another."""

import streamlit as st

from widgets.common.charts import show_chart
from widgets.common.guides import TRIAL_NOTE, is_trial
from widgets.common.text import literal, probability_text, seen_badge
from zslengine.charts.grounding import lead_by_part
from zslengine.charts.style import PART_COLOURS
from zslengine.data.dataset import species_name
from zslengine.pipelines.grounding.result import WEB_TRAINED, Grounding
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.run import RunFolder

_INDUCTIVE = "An *unseen* species is known from its description alone."
_TRANSDUCTIVE = (
    "An *unseen* species has a description and no labelled photo. The model also saw its test photos without labels, "
    "including those under *Data set*."
)
_RATIOS = (
    "Each figure is the log likelihood ratio by that kind of evidence alone: this species against some other bird. "
    "Above 0, it speaks for the species."
)
_COSINE = "A species' score is the cosine between the photo's features and the species' centre."
_RATIO = "A species' score is the log likelihood ratio of all its evidence."


def show_species(grounding: Grounding, namer: RunFolder) -> None:
    report, by_run = grounding.report(), grounding.evidence is None
    if grounding.unfamiliar:
        nearest = literal(", ".join(species["name"] for species in report["species"][:3]))
        st.caption(f"The nearest, though none is near: {nearest}. The parts and marks are still read from the photo.")
        return
    st.markdown("**Likeliest species**")
    with st.container(gap="xsmall"):
        for species in report["species"]:
            label = f"**{literal(species['name'])}** {seen_badge(species['seen']) if by_run else ''}"
            st.progress(species["score"], f"{label} {probability_text(species['score'])}")
        st.caption(
            f"**None of the guide's species: {probability_text(report['unlisted'])}.** "
            "A close relative that the guide lacks can still pass for one of them."
        )
    if by_run:
        st.caption(_TRANSDUCTIVE if namer.manifest.transductive else _INDUCTIVE)


def show_evidence(grounding: Grounding, guide: FieldGuide, digest: str) -> None:
    """`digest` is the bird's, by which the guide may know it already."""
    ratios, named_by = grounding.evidence or {}, " and ".join(grounding.named_by)
    if not grounding.unfamiliar:
        verb = "Named" if grounding.status == "named" else "Suggested"
        lines = [f"**{verb} by {named_by}.**" if named_by else "**No kind of evidence speaks for it alone.**"]
        lines += [", ".join(f"{kind} {ratio:+.1f}" for kind, ratio in ratios.items()).capitalize()]
        st.markdown("  \n".join(lines), help=_RATIOS if ratios else None)
    if "names" in ratios:
        st.caption(WEB_TRAINED)
    if owner := next((own for own in guide.species if any(each.digest == digest for each in own.examples)), None):
        st.caption(f"This photo is one of the guide's examples of {literal(owner.name)}, so another is a fairer test.")
    if is_trial(guide):
        st.caption(TRIAL_NOTE)


def show_why(grounding: Grounding | None) -> None:
    if grounding is None or len(grounding.classification.classes) < 2:
        st.info("This compares two species, and the guide cannot name two yet.")
        return
    classification = grounding.classification
    # With no key, the fields start afresh for each photo's ranking.
    ranked = [classification.classes[label] for label in classification.ranked]
    left, right = st.columns(2)
    species = left.selectbox("Why", ranked, format_func=species_name)
    rival = right.selectbox("and not", [name for name in ranked if name != species], format_func=species_name)
    why = classification.why(classification.classes.index(species), classification.classes.index(rival))
    if not any(share for source, share in why["contributions"].items() if source in PART_COLOURS):
        st.info("Only names speak for these two, so no part has a share. Give them descriptions or photos on Guides.")
    show_chart(lead_by_part(why), "why", "Each part's share of one species' lead over another")
    of_name = " The *name* is matched with the whole bird, so it has no part." if "name" in why["contributions"] else ""
    st.caption(
        f"{_COSINE if grounding.evidence is None else _RATIO} It is a sum, so these "
        "shares add up to the real difference. A part's share is its own feature's, plus what it predicts of the "
        "whole bird's feature; the *remainder* is what no part predicts. A part out of view adds next to nothing."
        + of_name
    )
