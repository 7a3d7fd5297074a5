"""`zsl train`, `zsl resume`, `zsl cancel` and `zsl log`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli import options
from zslengine.cli.inspect import print_figures
from zslengine.cli.options import Detach, RunName
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.jobs import queue
from zslengine.jobs.log import read_job_log
from zslengine.jobs.placement import parse_slurm_options
from zslengine.jobs.request import Request
from zslengine.jobs.state import read_job
from zslengine.store.catalogue import find_run


@options.with_request
def train(
    request: Request,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The new run's name.")] = None,
    seed: int = 0,
    detach: Detach = False,
) -> None:
    """Train a run. Without --data, it uses the built-in features and term weights."""
    from zslengine.pipelines.training.launch import train_detached, train_here

    request.seed = seed
    detach = detach or request.slurm is not None
    with TerminalProgress() as progress:
        run = (train_detached if detach else train_here)(request, name, progress)
    if detach:
        print(run.name)
    else:
        print_figures(run)


def resume(
    run: RunName,
    device: Annotated[str | None, typer.Option(metavar="NAME", help="Another device [the job's own].")] = None,
    slurm_options: options.SlurmOptions = None,
    detach: Detach = False,
    data: options.Moved = None,
    split_lists: options.Moved = None,
    articles: options.Moved = None,
    not_birds: options.Moved = None,
    captions: options.Moved = None,
    corpus: options.Moved = None,
    more_species: options.Moved = None,
) -> None:
    """Go on with an interrupted, cancelled or failed job. A Slurm job is submitted again."""
    from zslengine.pipelines.training.launch import resume_detached, resume_here

    found = find_run(run)
    job = read_job(found)
    moved = options.folders_given(data=data, split_lists=split_lists, articles=articles, not_birds=not_birds)
    moved |= options.folders_given(captions=captions, corpus=corpus, more_species=more_species)
    if detach or slurm_options or (job and job.request.slurm is not None):
        resume_detached(found, device, parse_slurm_options(slurm_options or []), moved)
        print(found.name)
        return
    with TerminalProgress() as progress:
        resume_here(found, progress, device, moved)
    print_figures(found)


def cancel(run: RunName) -> None:
    """Stop a queued or running job."""
    if not queue.cancel(find_run(run)):
        raise UserError(f"{run} is neither queued nor running. `zsl runs` shows its state.")
    print(f"Cancelled {run}.", file=sys.stderr)


def log(run: RunName) -> None:
    """Print a job's log so far."""
    found = find_run(run)
    if not (text := read_job_log(found)):
        raise UserError(f"{found.name} has no log. Only jobs started in this workspace have one.")
    print(text, end="")


def work(folder: Path, kind: Annotated[str, typer.Argument()] = Request.kind) -> None:
    """Carry out a queued job. The queue starts this; people do not."""
    from zslengine.pipelines.work import work

    work(folder, kind)
