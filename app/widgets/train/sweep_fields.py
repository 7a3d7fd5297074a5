"""The launch form's fields that turn one job into a sweep."""

import streamlit as st

from widgets.train.settings_fields import choices_of
from zslengine.jobs.sweeps import MAX_RUNS
from zslengine.methods.registry import settings_of

DEFAULT_SEEDS = "0, 1, 2"


def choose_swept(method: str) -> str | None:
    return st.selectbox(
        "Sweep", list(settings_of(method).model_fields), index=None, placeholder="Nothing",
        key=f"{method}-swept", bind="query-params",
        help=f"Train a run for each of a setting's values and each seed, {MAX_RUNS} at most, and chart the results.",
    )  # fmt: skip


def sweep_fields(method: str, setting: str) -> tuple[list[str], str]:
    """The values, and the seeds as typed."""
    choices = ", ".join(choices_of(settings_of(method).model_fields[setting].annotation))
    left, right = st.columns([2, 1])
    values = left.text_input(
        "Values", placeholder=choices or "With commas between", key=f"{method}-{setting}-values", bind="query-params"
    )
    seeds = right.text_input("Seeds", placeholder=DEFAULT_SEEDS, key="seeds", bind="query-params")
    typed = values.strip() or choices
    return [value.strip() for value in typed.split(",")] if typed else [], seeds.strip() or DEFAULT_SEEDS
