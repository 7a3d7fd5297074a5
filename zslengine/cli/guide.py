"""`zsl guide`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.data import Mirror
from zslengine.cli.options import AsJson, Device
from zslengine.cli.terminal import TerminalProgress, confirm
from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.store.guides.catalogue import (
    change_guide,
    check_changeable,
    copy_guide,
    existing_name,
    guide_names,
    open_guide,
)
from zslengine.store.guides.file import SUFFIX
from zslengine.store.guides.packs import has_local_model, import_guide, pack_guide

commands = typer.Typer(help="Make and keep field guides: lists of species, with names, descriptions and photos.")

GuideName = Annotated[str, typer.Argument(metavar="GUIDE")]


@commands.command()
def add(
    guide: GuideName,
    species_list: Annotated[
        Path | None, typer.Option("--list", metavar="FILE", help="Names, or a list from eBird, BirdNET or AviList.")
    ] = None,
    articles: Annotated[Path | None, typer.Option(metavar="DIR", help="<name>.txt for each species.")] = None,
    photos: Annotated[Path | None, typer.Option(metavar="DIR", help="<name>/ with photos for each species.")] = None,
    species: Annotated[list[str] | None, typer.Option(metavar="NAME", help="One species.")] = None,
    describe: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="How that species looks.")] = None,
    fetch_articles: Annotated[
        bool, typer.Option("--fetch-articles", help="Download Wikipedia's for species with no description.")
    ] = False,
    contact: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Your own email address or web page, which Wikipedia asks for."),
    ] = None,
    mirror: Mirror = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"The image-and-text model, its folder, or none [{DEFAULT_IMAGE_TEXT_MODEL}]."
        ),
    ] = None,
    device: Device = "auto",
) -> None:
    """Make a guide, or extend it."""
    from zslengine.data.downloads.origins import TERMS
    from zslengine.data.downloads.wikipedia import checked_contact
    from zslengine.data.species_lists import read_species_list
    from zslengine.pipelines.guides.additions import add_to_guide, typed_species
    from zslengine.pipelines.guides.preparing import fetch_descriptions

    if len(species or []) > 1 or len(describe or []) > len(species or []):
        raise UserError("Give one --species, and at most one --describe for it. For several, use --list or --articles.")
    if not (species_list or articles or photos or species or fetch_articles or model is not None):
        raise UserError("There is nothing to add. Give --list, --articles, --photos or --species.")
    if fetch_articles:
        if contact is None:
            raise UserError("Wikipedia asks who is fetching. Give your email address or web page with --contact.")
        contact = checked_contact(contact)
    with TerminalProgress() as progress:
        added = add_to_guide(
            guide,
            listed=read_species_list(species_list) if species_list else None,
            species=typed_species(species[0], describe[0] if describe else None) if species else None,
            articles=articles,
            photos=photos,
            model=model,
            device=device,
            progress=progress,
        )
    _tell("Left out", added.left_out)
    print(added.summary)
    if fetch_articles:
        print(TERMS["articles"], file=sys.stderr)
        with TerminalProgress() as progress:
            _tell("Needs a look", fetch_descriptions(guide, str(contact), mirror, progress))


@commands.command()
def show(guide: GuideName, as_json: AsJson = False) -> None:
    """List a guide's species and their evidence."""
    from zslengine.pipelines.guides.summary import guide_summary

    summary = guide_summary(open_guide(guide))
    if as_json:
        print(json.dumps(summary))
        return
    print(f"{summary['name']}: {len(summary['species']):,} species; names are read by {summary['model'] or 'no model'}")
    for own in summary["species"]:
        scientific = f" ({own['scientific']})" if own["scientific"] not in (None, own["name"]) else ""
        photos = f" ({own['photos']})" if own["photos"] else ""
        print(f"  {own['name']}{scientific}: {', '.join(own['evidence']) or 'no evidence'}{photos}")


@commands.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the guides."""
    rows: list[dict[str, object]] = []
    for name in guide_names():
        try:
            rows.append({"name": name, "species": len(open_guide(name).species)})
        except UserError as error:
            rows.append({"name": name, "error": str(error)})
    lines = (f"{row['name']}  {row.get('error') or str(row['species']) + ' species'}" for row in rows)
    print(json.dumps(rows) if as_json else "\n".join(lines))


@commands.command()
def copy(guide: GuideName, name: Annotated[str, typer.Argument(metavar="NAME", help="The copy's name.")]) -> None:
    """Copy a guide, such as the built-in cub, to extend it."""
    print(copy_guide(guide, name).name)


@commands.command()
def edit(
    guide: GuideName,
    species: Annotated[str, typer.Argument(metavar="SPECIES")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Its new name.")] = None,
    scientific: Annotated[str | None, typer.Option(metavar="NAME", help="Its scientific name.")] = None,
    forget_description: Annotated[bool, typer.Option("--forget-description")] = False,
    forget_photos: Annotated[bool, typer.Option("--forget-photos")] = False,
) -> None:
    """Rename a species, or take evidence from it."""
    description = "" if forget_description else None
    change_guide(
        guide,
        lambda own: own.editing(
            species, new_name=name, scientific=scientific, description=description, forget_photos=forget_photos
        ),
    )


@commands.command()
def remove(
    guide: GuideName,
    species: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this species.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a guide, or some of its species, for good."""
    from zslengine.pipelines.guide_jobs import forget_guide

    check_changeable(guide)
    if species:
        change_guide(guide, lambda own: own.without(species))
        return
    name = existing_name(guide)
    if not yes:
        confirm(f"Remove the guide {name} for good?")
    forget_guide(name)


@commands.command()
def pack(
    guide: GuideName,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=f"A new file [GUIDE{SUFFIX}].")] = None,
) -> None:
    """Pack a guide into one file. It holds texts and features, and no photo."""
    found = open_guide(guide)
    file = file or Path(found.name + SUFFIX)
    if file.exists():
        raise UserError(f"{file} exists already. Give a new file's name.")
    write_bytes(file, pack_guide(found))
    if has_local_model(found):
        print(f"Its model is a folder on this machine, so the pack names {DEFAULT_IMAGE_TEXT_MODEL}.", file=sys.stderr)
    print(file)


@commands.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `zsl guide pack`.")],
    name: Annotated[str | None, typer.Option(metavar="GUIDE", help="Its name here [its own].")] = None,
    allow_model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept an image-and-text model other than the default.")
    ] = None,
) -> None:
    """Check a packed guide and add it to the workspace."""
    if not file.is_file():
        raise UserError(f"There is no file {file}. Give one that `zsl guide pack` wrote.")
    with file.open("rb") as opened:
        print(import_guide(opened, name, allow_model or []).name)


def _tell(heading: str, lines: list[str]) -> None:
    for line in lines:
        print(f"{heading}: {line if line.isprintable() else repr(line)}", file=sys.stderr)
