"""`zsl ground`."""

import json
import math
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from zslengine.cli.options import AsJson, Device
from zslengine.core.errors import UserError
from zslengine.methods.model import ReadsDescriptions
from zslengine.methods.registry import model_of
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.store.catalogue import find_run

if TYPE_CHECKING:
    from zslengine.pipelines.grounding.grounder import Grounder


def ground(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO...")],
    run: Annotated[
        list[str] | None,
        typer.Option("--run", metavar="RUN", help="Use this in place of the built-in run of its kind."),
    ] = None,
    bird: Annotated[int, typer.Option(metavar="N", min=1, help="Of several birds, the Nth clearest.")] = 1,
    box: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="Look only here, in pixels."),
    ] = None,
    describe: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A description to compete with the species' articles.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one photo's annotated picture, as a PNG.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Find the bird in each photo, its parts, their field marks and terms, and the likeliest species."""
    from zslengine.data.photos import read_photo
    from zslengine.pipelines.grounding.result import no_bird

    runs = grounding_runs(*map(find_run, run or []))
    if box and not all(map(math.isfinite, box)):
        raise UserError("--box takes four finite numbers: x0, y0, x1, y1.")
    if picture and (len(photos) > 1 or picture.exists() or picture.suffix.lower() != ".png"):
        raise UserError("--picture takes one photo, and the name of a new file that ends in .png.")
    if describe is not None:
        describer = model_of(runs[ReadsDescriptions], ReadsDescriptions)
        described = describer.describe(describe)

    @cache
    def grounder() -> "Grounder":
        """Loaded at the first readable photo, so that a refusal is quick."""
        from zslengine.pipelines.grounding.grounder import Grounder

        return Grounder(runs, device)

    refused = False
    for file in photos:
        try:
            photo = read_photo(Path(file))
        except UserError as error:
            refused = _refuse(file, error, as_json)
            continue
        models = grounder()
        try:
            sighting = models.sight(photo, box, bird - 1)
        except UserError as error:
            refused = _refuse(file, error, as_json)
            continue
        grounding = sighting.report() if sighting else no_bird(photo.size)
        if sighting and describe is not None:
            contest = describer.contest(described, sighting.text_features, sighting.marks)
            grounding["description"] = contest | {"phrases": sighting.judged(described.phrases)}
        print(json.dumps({"file": file, **grounding}) if as_json else _in_words(file, grounding), flush=True)
        if sighting and picture:
            from zslengine.charts.annotated_photo import annotated_png

            picture.write_bytes(annotated_png(photo, grounding))
    if refused:
        raise typer.Exit(1)


def _refuse(file: str, error: UserError, as_json: bool) -> bool:
    print(f"zsl: {_printable(file)}: {error}", file=sys.stderr)
    if as_json:
        print(json.dumps({"file": file, "error": str(error)}), flush=True)
    return True


def _printable(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _in_words(file: str, grounding: dict[str, Any]) -> str:
    from zslengine.pipelines.grounding.result import UNFAMILIAR, shown_marks

    if grounding["bird"] is None:
        return f"{_printable(file)}: no bird found"
    lines = [_printable(file)]
    if (birds := len(grounding["birds"])) > 1:
        lines.append(f"  One of {birds} birds. Choose another with --bird.")
    if grounding["unfamiliar"]:
        lines.append(f"  {UNFAMILIAR} The nearest are {', '.join(each['name'] for each in grounding['species'])}.")
    else:
        for species in grounding["species"]:
            lines.append(f"  {species['score']:6.1%}  {species['name']} ({'seen' if species['seen'] else 'unseen'})")
    if own := grounding.get("description"):
        lines.append(f"  Among the articles, your description ranks {own['rank']} of {own['of']}.")
    parts = grounding["parts"]
    lines.append("  Field marks")
    for name, part in parts.items():
        marks = ", ".join(mark["phrase"] for mark in shown_marks(part)) or "(none is clear)" if part else "(missing)"
        lines.append(f"  {name:>8}  {marks}")
    lines.append("  The paper's ranking")
    lines += [
        f"  {name:>8}  {', '.join(term['term'] for term in part['terms'])}" for name, part in parts.items() if part
    ]
    return "\n".join(lines)
