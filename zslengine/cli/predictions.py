"""`zsl predictions`."""

from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.options import RunName
from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.store.catalogue import find_run


def predictions(
    run: RunName,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them here, and not to stdout.")] = None,
) -> None:
    """Give a run's prediction for each unlabelled and test photo, as CSV."""
    from zslengine.analysis.results.predictions import predictions_csv

    if csv and csv.is_dir():
        raise UserError(f"{csv} is a folder. Give a file's name.")
    content = predictions_csv(find_run(run))
    if csv:
        write_bytes(csv, content)
        print(csv)
    else:
        print(content.decode("utf-8-sig"), end="")
