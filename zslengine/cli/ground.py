"""`zsl ground`."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from zslengine.cli.options import AsJson, Device
from zslengine.core.errors import UserError
from zslengine.runs.catalogue import find_run, grounding_runs

if TYPE_CHECKING:
    from zslengine.pipelines.grounding import Grounder


def ground(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO...")],
    run: Annotated[
        list[str] | None,
        typer.Option("--run", metavar="RUN", help="Use this in place of the built-in run of its kind."),
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Find the bird in each photo, its parts, their terms and the likeliest species."""
    from zslengine.data.photos import read_photo

    runs = grounding_runs(*map(find_run, run or []))

    @cache
    def grounder() -> "Grounder":
        """Loaded at the first readable photo, so that a refusal is quick."""
        from zslengine.pipelines.grounding import Grounder

        return Grounder(runs, device)

    refused = False
    for file in photos:
        try:
            photo = read_photo(Path(file))
        except UserError as error:
            refused = True
            print(f"zsl: {_printable(file)}: {error}", file=sys.stderr)
            if as_json:
                print(json.dumps({"file": file, "error": str(error)}), flush=True)
            continue
        grounding = grounder().ground(photo)
        print(json.dumps({"file": file, **grounding}) if as_json else _in_words(file, grounding), flush=True)
    if refused:
        raise typer.Exit(1)


def _printable(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _in_words(file: str, grounding: dict[str, Any]) -> str:
    if grounding["bird"] is None:
        return f"{_printable(file)}: no bird found"
    lines = [_printable(file)]
    for species in grounding["species"]:
        lines.append(f"  {species['score']:6.1%}  {species['name']} ({'seen' if species['seen'] else 'unseen'})")
    for name, part in grounding["parts"].items():
        terms = ", ".join(term["term"] for term in part["terms"]) if part else "(missing)"
        lines.append(f"  {name:>6}  {terms}")
    return "\n".join(lines)
