"""`zsl sort`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.options import Device, Use, kinds_in
from zslengine.cli.plain_output import escaped
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes


def sort(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, which are only ever read.")],
    guide: Annotated[str, typer.Option("--guide", metavar="GUIDE", help="The species that compete.")],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="A row a photo [printed].")] = None,
    megadetector: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write MegaDetector's JSON.")] = None,
    use: Use = None,
    alone: Annotated[bool, typer.Option("--alone", help="Judge each photo without the others.")] = False,
    device: Device = "auto",
) -> None:
    """Name the bird in every photo of a folder and its subfolders."""
    from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
    from zslengine.pipelines.sorting.exports import megadetector_json, sort_csv
    from zslengine.pipelines.sorting.sorter import sort_folder
    from zslengine.store.guides.sorts import SortRequest

    for file in filter(None, (csv, megadetector)):
        if file.is_dir() or file.suffix.lower() in PHOTO_SUFFIXES or csv == megadetector:
            raise UserError(f"{file} cannot take the results. Give each a file of its own, such as sorted.csv.")
    request = SortRequest(folder=folder.expanduser().resolve(), guide=guide, use=kinds_in(use), alone=alone)
    with TerminalProgress() as progress:
        result = sort_folder(request, device, progress)
    if csv:
        write_bytes(csv, sort_csv(result))
    else:
        sys.stdout.buffer.write(escaped(sort_csv(result).decode()).encode())
    if megadetector:
        write_bytes(megadetector, megadetector_json(result))
    counts = ", ".join(f"{count:,} {status}" for status, count in result.counts.items() if count)
    print(*result.notes, f"By {' and '.join(result.namer.kinds)}: {counts}.", sep="\n", file=sys.stderr)
