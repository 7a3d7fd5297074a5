"""`zsl layout`."""

import time
from typing import Annotated

import typer
from filelock import FileLock

from zslengine.cli.options import Device, RunName
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.errors import UserError
from zslengine.maps.settings import LayoutSettings
from zslengine.methods.candidates import parse_assignments
from zslengine.methods.model import HasCentres
from zslengine.methods.registry import can
from zslengine.store.catalogue import find_run


def layout(
    run: RunName,
    projection: Annotated[str, typer.Argument(metavar="PROJECTION", help="tsne or umap.")],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="perplexity for t-SNE, neighbours or min_dist for UMAP, seed."),
    ] = None,
    device: Device = "auto",
) -> None:
    """Fit another map of an AIBE run's photos, for the Embeddings page and the exports."""
    from zslengine.jobs.worker import work_here
    from zslengine.maps.atlas import has_full_atlas
    from zslengine.maps.layout_job import LayoutRequest, active_layout_job, layout_job_folder
    from zslengine.pipelines.layouts import fit_layout

    values = {key: ",".join(given) for key, given in parse_assignments(assignments or []).items()}
    if "projection" in values:
        raise UserError("The projection is not a setting. Give it after the run's name.")
    found, settings = find_run(run), LayoutSettings.checked(projection, **values)
    if not can(found, HasCentres):
        raise UserError(f"{found.name} is not an AIBE run, so it has no map. `zsl runs` shows each run's method.")
    if not has_full_atlas(found):
        raise UserError(f"{found.name} has no atlas, so its centres cannot be put on a new map. Train it again.")
    request = LayoutRequest(run=str(found.folder), settings=settings, device=device)
    with TerminalProgress() as progress, FileLock(layout_job_folder().folder / "start.lock"):
        while active_layout_job():  # the app's; other commands wait at the lock
            time.sleep(0.5)
        fitted = work_here(layout_job_folder(), request, fit_layout, progress)
    print(f"{settings.key}: trustworthiness {fitted.trustworthiness:.3f}")
