"""`zsl layout`."""

from typing import Annotated

import typer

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
    from zslengine.analysis.embeddings.pairs import read_atlas
    from zslengine.analysis.embeddings.space import read_space
    from zslengine.jobs.layouts import fitting
    from zslengine.maps.atlas import has_full_atlas

    values = {key: ",".join(given) for key, given in parse_assignments(assignments or []).items()}
    if "projection" in values:
        raise UserError("The projection is not a setting. Give it after the run's name.")
    found, settings = find_run(run), LayoutSettings.checked(projection, **values)
    if not can(found, HasCentres):
        raise UserError(f"{found.name} is not an AIBE run, so it has no map. `zsl runs` shows each run's method.")
    if not has_full_atlas(found):
        raise UserError(f"{found.name} has no atlas, so its centres cannot be put on a new map. Train it again.")
    with TerminalProgress() as terminal, fitting(found, settings, terminal) as progress:
        atlas = read_atlas(found)
        if not (fitted := atlas.layouts.get(settings.key)):
            from zslengine.encoders.device import pick_device
            from zslengine.maps.projection import lay_out

            photos = read_space(found, atlas).photos
            fitted = lay_out(settings, photos, str(atlas.digest), progress, pick_device(device))
    print(f"{settings.key}: trustworthiness {fitted.trustworthiness:.3f}")
