"""`zsl ground`."""

import json
import math
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from zslengine.cli.options import AsJson, Device, Use, kinds_in
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.methods.model import PointsAtPhrases, ReadsDescriptions
from zslengine.methods.registry import model_of
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.store.catalogue import find_run
from zslengine.store.guides.catalogue import CUB, open_guide

if TYPE_CHECKING:
    from zslengine.pipelines.grounding.grounder import Grounder


def ground(
    photos: Annotated[list[str], typer.Argument(metavar="PHOTO_OR_FOLDER...")],
    guide: Annotated[str, typer.Option("--guide", metavar="GUIDE", help="The species that compete.")] = CUB,
    use: Use = None,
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
        list[str] | None, typer.Option(metavar="TEXT", help="A description to compete with CUB's articles.")
    ] = None,
    phrase: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Say where on the bird this holds, and how surely.")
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
    from zslengine.pipelines.guides.grounding import GuideGrounder, needs_namer

    runs, chosen, kinds = grounding_runs(*map(find_run, run or [])), open_guide(guide), kinds_in(use)
    by_guide = needs_namer(chosen, kinds, runs)
    photos = [file for given in photos for file in _files(given)]
    if box and not all(map(math.isfinite, box)):
        raise UserError("--box takes four finite numbers: x0, y0, x1, y1.")
    if picture and (len(photos) > 1 or picture.exists() or picture.suffix.lower() != ".png"):
        raise UserError("--picture takes one photo, and the name of a new file that ends in .png.")
    describer = model_of(runs[ReadsDescriptions], ReadsDescriptions)
    descriptions = [(text, describer.describe(text)) for text in describe or []]
    reader, phrases = model_of(runs[PointsAtPhrases], PointsAtPhrases), phrase or []
    for text in phrases:
        reader.check_phrase(text)

    @cache
    def models() -> tuple["Grounder", GuideGrounder | None]:
        """Loaded at the first readable photo, so that a refusal is quick."""
        from zslengine.pipelines.grounding.grounder import Grounder

        with TerminalProgress() as progress:
            return Grounder(runs, device), GuideGrounder(chosen, kinds, device, progress) if by_guide else None

    refused = False
    for file in photos:
        try:
            photo = read_photo(Path(file))
        except UserError as error:
            refused = _refuse(file, error, as_json)
            continue
        grounder, namer = models()
        try:
            sighting = grounder.sight(photo, box, bird - 1)
        except UserError as error:
            refused = _refuse(file, error, as_json)
            continue
        if sighting and namer:
            sighting = namer.name(sighting, photo)
        grounding = sighting.report(phrases) if sighting else no_bird(photo.size, phrases)
        if sighting and descriptions:
            contests = [
                describer.contest(described, sighting.text_features, sighting.table_marks)
                | {"phrases": sighting.judged(described.phrases), "unused": list(described.unused), "text": text}
                for text, described in descriptions
            ]
            grounding |= {"description": contests[-1]} | ({"descriptions": contests} if contests[1:] else {})
        print(json.dumps({"file": file, **grounding}) if as_json else _in_words(file, grounding), flush=True)
        if sighting and picture:
            from zslengine.charts.annotated_photo import annotated_png

            picture.write_bytes(annotated_png(photo, grounding))
    if refused:
        raise typer.Exit(1)


def _files(given: str) -> list[str]:
    from zslengine.data.photo_tree import photos_under

    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return [given]
    tree = photos_under(Path(given))
    if not tree.paths:
        raise UserError(f"{_printable(given)} holds no photos. Give photos, or a folder of them.")
    for note in tree.notes:
        print(f"zsl: {_printable(note)}", file=sys.stderr)
    return [str(Path(given, path)) for path in tree.paths]


def _refuse(file: str, error: UserError, as_json: bool) -> bool:
    print(f"zsl: {_printable(file)}: {error}", file=sys.stderr)
    if as_json:
        print(json.dumps({"file": file, "error": str(error)}), flush=True)
    return True


def _printable(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _in_words(file: str, grounding: dict[str, Any]) -> str:
    from zslengine.pipelines.grounding.result import WEB_TRAINED, shown_marks, warning

    if grounding["bird"] is None:
        return f"{_printable(file)}: no bird found"
    lines = [_printable(file)]
    if (birds := len(grounding["birds"])) > 1:
        lines.append(f"  One of {birds} birds. Choose another with --bird.")
    by_guide = grounding["evidence"] is not None
    if grounding["unfamiliar"]:
        lines.append(
            f"  {warning(grounding)} The nearest are {', '.join(each['name'] for each in grounding['species'])}."
        )
        lines.append("  To add its species to a guide, see `zsl guide add --help`.")
    else:
        for species in grounding["species"]:
            seen = "" if by_guide else f" ({'seen' if species['seen'] else 'unseen'})"
            lines.append(f"  {species['score']:6.1%}  {species['name']}{seen}")
        lines.append(f"  {grounding['unlisted']:6.1%}  none of the guide's species")
        if by_guide:
            lines.append(f"  {grounding['status'].capitalize()}, by {' and '.join(grounding['named_by']) or 'little'}.")
            lines += [f"  {WEB_TRAINED}"] if "names" in grounding["evidence"] else []
    descriptions = grounding.get("descriptions", [grounding["description"]]) if "description" in grounding else []
    for number, own in enumerate(descriptions, start=1):
        which = f" {number}" if descriptions[1:] else ""
        lines.append(f"  Among the articles, your description{which} ranks {own['rank']} of {own['of']}.")
    lines += [_map_in_words(own) for own in grounding.get("phrase_maps", [])]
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


def _map_in_words(own: dict[str, Any]) -> str:
    where = "{}, at {:.0f}, {:.0f}".format(own["part"], *own["point"]) if own["in_view"] else "not in view"
    unused = f"; not used: {_printable(', '.join(own['unused']))}" if own["unused"] else ""
    return f"  {own['score']:6.1%}  {_printable(own['phrase'])}: {where}{unused}"
