"""`zsl data`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError, some
from zslengine.data.downloads.origins import ARCHIVES, MIRROR_VARIABLE, TERMS, default_folder

commands = typer.Typer(rich_markup_mode=None)

Into = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Make the new folder here [the workspace's downloads].", file_okay=False, resolve_path=True
    ),
]
Mirror = Annotated[
    str | None, typer.Option(metavar="URL", envvar=MIRROR_VARIABLE, help="Ask this server in place of the real one.")
]


@commands.callback(invoke_without_command=True)
def overview(context: typer.Context) -> None:
    """Check a data folder, or download CUB, xlsa17 or Wikipedia's articles. A stopped download continues."""
    if context.invoked_subcommand is None:
        print(context.get_help())


@commands.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The data folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say how the folder is read, and list every problem. Fails if training would refuse the folder."""
    from zslengine.pipelines.training.readiness import check_readiness

    with TerminalProgress() as progress:
        readiness = check_readiness(folder, progress)
    report = readiness.report
    if as_json:
        findings = [
            {"kind": found.kind, "blocks": found.blocks, "message": found.heading, "items": found.items}
            for found in report.findings
        ]
        reading = {"understood": report.findings.understood, "methods": readiness.methods}
        print(json.dumps({"ok": report.ok, **report.counts, **reading, "findings": findings}))
    else:
        print(report.summary, *report.findings.understood, sep="\n")
        for found in report.findings:
            print(f"{'error' if found.blocks else 'note'}: {found.heading}", *found.items, sep="\n    ")
        if report.ok:
            print(readiness.verdict)
    if not report.ok:
        raise UserError(f"{folder} is not ready to train on. Mend the errors that are listed, and check it again.")


@commands.command()
def cub(into: Into = None, mirror: Mirror = None) -> None:
    """Download CUB-200-2011's photos and annotations (1.2 GB)."""
    _download_archive("cub", into, mirror)


@commands.command()
def xlsa17(into: Into = None, mirror: Mirror = None) -> None:
    """Download the Proposed Splits and ResNet-101 features."""
    _download_archive("xlsa17", into, mirror)


@commands.command()
def articles(
    contact: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Your own email address or web page, which Wikipedia asks for.")
    ],
    class_list: Annotated[
        Path | None, typer.Option("--classes", metavar="FILE", help="One class a line, as in classes.txt [CUB's 200].")
    ] = None,
    titles: Annotated[
        list[str] | None, typer.Option("--title", metavar="CLASS=TITLE", help="Use this article for that class.")
    ] = None,
    into: Into = None,
    mirror: Mirror = None,
) -> None:
    """Download one Wikipedia article a class, and list those that need a look."""
    from zslengine.pipelines.downloads import DownloadRequest

    request = DownloadRequest(items=["articles"], contact=contact, class_list=class_list, titles=titles or [])
    request.check()
    print(TERMS["articles"], file=sys.stderr)
    with TerminalProgress() as progress:
        report = request.fetch_articles(into or default_folder(), mirror, progress)
    print(report.folder)
    for finding in report.findings:
        print(f"{finding.verdict:9}  {finding.name}: {finding.reason}")
    print(report.summary, file=sys.stderr)
    if report.lacking:
        raise UserError(f"There is no article for {some(report.lacking)}. Run this again with --title 'CLASS=TITLE'.")


def _download_archive(item: str, into: Path | None, mirror: str | None) -> None:
    from zslengine.data.downloads.archives import fetch_archive

    print(TERMS[item], file=sys.stderr)
    with TerminalProgress() as progress:
        folder = fetch_archive(ARCHIVES[item], into or default_folder(), mirror=mirror, progress=progress)
    print(folder)
