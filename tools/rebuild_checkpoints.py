"""Rebuild the built-in runs. They are ordinary runs, trained with the default settings."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.inspect import print_figures
from zslengine.cli.terminal import TerminalProgress
from zslengine.jobs.request import Request
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import built_in

JOB_FILES = ("job.*", "output.txt")  # these hold the builder's own paths


def rebuild(
    data: Annotated[Path, typer.Option(help="CUB, as crops or whole photos.")],
    articles: Annotated[Path, typer.Option()],
    not_birds: Annotated[Path, typer.Option()],
    split_lists: Annotated[Path | None, typer.Option()] = None,
    whole_photos: Annotated[Path | None, typer.Option(help="A second CUB folder, if the first holds crops.")] = None,
) -> None:
    with TerminalProgress() as progress:
        detector = train_here(Request(method="detector", data=data, split_lists=split_lists), None, progress)
        runs = [detector]
        for request in (
            Request(method="locator", data=whole_photos or data, not_birds=not_birds, features=detector.name),
            Request(method="aibe", data=data, features=detector.name),
            Request(method="pzsc", articles=articles, features=detector.name),
            Request(method="marks", data=data, features=detector.name),
            Request(method="transport", data=data, features=detector.name),
            Request(method="phrases", data=data, articles=articles, features=detector.name),
        ):
            runs.append(train_here(request, None, progress))

    # Only now that all exist, so that a failure leaves the old set whole.
    for run in runs:
        target = built_in(run.manifest.method)
        shutil.rmtree(target.folder, ignore_errors=True)
        shutil.copytree(run.folder, target.folder, ignore=shutil.ignore_patterns(*JOB_FILES))
        shutil.rmtree(run.folder)
        print_figures(target)


if __name__ == "__main__":
    typer.run(rebuild)
