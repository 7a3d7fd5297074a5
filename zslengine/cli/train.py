"""`zsl train`, `zsl resume` and `zsl cancel`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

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

Detach = Annotated[bool, typer.Option("--detach", help="Queue the job, print its name and return.")]


def _folder(help_text: str) -> object:
    return typer.Option(metavar="DIR", help=help_text, resolve_path=True)


def train(
    method: Annotated[str, typer.Argument(metavar="METHOD", help=", ".join(METHODS))],
    data: Data = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="ps, ss, scs or sce [the data's own].")] = None,
    split_lists: Annotated[Path | None, _folder("An xlsa17 data set, or the Proposed Split's image lists.")] = None,
    articles: Annotated[Path | None, _folder("One .txt article a class.")] = None,
    not_birds: Annotated[Path | None, _folder("Photos with no bird, for a locator.")] = None,
    features: Annotated[
        str | None, typer.Option(metavar="RUN", help="Train on this detector or teacher run's features and split.")
    ] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"A model or folder [{DEFAULT_BACKBONE}].")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")] = None,
    seed: int = 0,
    preset: Annotated[
        Literal["default", "paper"], typer.Option(help="Our settings, or the published ones.")
    ] = "default",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting. With KEY=A,B the validation classes choose."),
    ] = None,
    device: Device = "auto",
    detach: Detach = False,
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
        features=str(find_run(features).folder) if features else None,
        preset=preset,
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


def resume(run: RunName, detach: Detach = False) -> None:
    """Go on with an interrupted, cancelled or failed job."""
    from zslengine.pipelines.launch import resume_detached, resume_here

    found = find_run(run)
    if detach:
        resume_detached(found)
        print(found.name)
        return
    with TerminalProgress() as progress:
        resume_here(found, progress)
    print_figures(found)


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
