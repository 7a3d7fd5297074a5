"""`zsl train` and `zsl cancel`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.inspect import print_figures
from zslengine.cli.options import Data, Device, RunName
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.core.settings.base import DEFAULT_BACKBONE
from zslengine.core.settings.choices import METHODS, parse_assignments
from zslengine.runs import jobs
from zslengine.runs.catalogue import find_run
from zslengine.runs.request import Request


def _folder(help_text: str) -> object:
    return typer.Option(metavar="DIR", help=help_text, resolve_path=True)


def train(
    method: Annotated[str, typer.Argument(metavar="METHOD", help=", ".join(METHODS))],
    data: Data = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="ps (the default), ss, scs or sce.")] = None,
    split_lists: Annotated[Path | None, _folder("The Proposed Split's three image lists.")] = None,
    articles: Annotated[Path | None, _folder("One .txt article a class.")] = None,
    not_birds: Annotated[Path | None, _folder("Photos with no bird, for a locator.")] = None,
    detector: Annotated[str | None, typer.Option(metavar="RUN", help="Build on this run's features and split.")] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"A model or folder [{DEFAULT_BACKBONE}].")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")] = None,
    seed: int = 0,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting. With KEY=A,B the validation classes choose."),
    ] = None,
    device: Device = "auto",
    detach: Annotated[bool, typer.Option("--detach", help="Queue the job, print its name and return.")] = False,
) -> None:
    """Train a run. Without --data, it uses the built-in features and term weights."""
    from zslengine.pipelines.launch import train_detached, train_here

    if backbone and Path(backbone).is_dir():
        backbone = str(Path(backbone).resolve())
    request = Request(
        method=method,
        data=data,
        split=split,
        split_lists=split_lists,
        articles=articles,
        not_birds=not_birds,
        detector=str(find_run(detector).folder) if detector else None,
        backbone=backbone,
        device=device,
        seed=seed,
        settings=parse_assignments(settings or []),
    )
    if detach:
        print(train_detached(request, name).name)
        return
    with TerminalProgress() as progress:
        run = train_here(request, name, progress)
    print_figures(run)


def cancel(run: RunName) -> None:
    """Stop a queued or running job."""
    if not jobs.cancel(find_run(run)):
        raise UserError(f"{run} is neither queued nor running. `zsl runs` shows its state.")
    print(f"Cancelled {run}.", file=sys.stderr)


def work(run: RunName) -> None:
    """Carry out a queued job. The queue starts this; people do not."""
    from zslengine.pipelines import launch

    with TerminalProgress() as progress:
        launch.work(find_run(run), progress)
