"""`zsl describe`."""

import json
from typing import Annotated

import typer

from zslengine.cli.options import AsJson
from zslengine.methods.model import ReadsDescriptions
from zslengine.methods.registry import model_of
from zslengine.store.catalogue import DEFAULT_DESCRIBER, find_run


def describe(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Such as: yellow breast, black crown, thin bill.")],
    run: Annotated[str, typer.Option("--run", metavar="RUN", help="A reader or phrases run.")] = DEFAULT_DESCRIBER,
    count: Annotated[int, typer.Option(metavar="N", min=1, help="How many photos and species to list.")] = 10,
    unseen: Annotated[bool, typer.Option("--unseen", help="Rank the unseen species only.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a class from a description, and rank the data set's photos by it."""
    describer = model_of(find_run(run), ReadsDescriptions)
    described = describer.describe(text)
    ranked = describer.rank(described, count, unseen_only=unseen)
    if as_json:
        phrases = [{"phrase": phrase.text, "parts": phrase.parts} for phrase in described.phrases]
        print(json.dumps({"phrases": phrases, "unused": described.unused, **ranked}))
        return
    print("Read as:", "; ".join(phrase.text for phrase in described.phrases) or "a kind of bird")
    if described.unused:
        print("Not used:", ", ".join(described.unused))
    for heading, key in (("species", "name"), ("photos", "path")):
        print(heading.capitalize(), *(f"  {entry['score']:6.3f}  {entry[key]}" for entry in ranked[heading]), sep="\n")
