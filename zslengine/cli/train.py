"""`zsl train`, `zsl resume` and `zsl cancel`."""

import sys
from typing import Annotated

import typer

from zslengine.cli import options
from zslengine.cli.inspect import print_figures
from zslengine.cli.options import Detach, RunName
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.runs import jobs
from zslengine.runs.catalogue import find_run


def train(
    method: options.Method,
    data: options.Data = None,
    split: options.SplitName = None,
    split_lists: options.SplitLists = None,
    articles: options.Articles = None,
    not_birds: options.NotBirds = None,
    features: options.Features = None,
    backbone: options.Backbone = None,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")] = None,
    seed: int = 0,
    preset: options.Preset = "default",
    settings: options.Assignments = None,
    device: options.Device = "auto",
    processes: options.Processes = 1,
    slurm: options.Slurm = False,
    slurm_options: options.SlurmOptions = None,
    detach: Detach = False,
) -> None:
    """Train a run. Without --data, it uses the built-in features and term weights."""
    from zslengine.pipelines.launch import train_detached, train_here

    request = options.make_request(
        method,
        data=data,
        split=split,
        split_lists=split_lists,
        articles=articles,
        not_birds=not_birds,
        features=features,
        backbone=backbone,
        seed=seed,
        preset=preset,
        settings=settings,
        device=device,
        processes=processes,
        slurm=slurm,
        slurm_options=slurm_options,
    )
    if detach or request.slurm is not None:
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
