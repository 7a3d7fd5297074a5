"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], typer.Option(help="Where PyTorch computes.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's name or path.")]
Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A data set's folder, or its parent.", resolve_path=True)
]
