"""Fit another map of a run's photos."""

from zslengine.analysis.embeddings.pairs import read_atlas
from zslengine.core.progress import Progress
from zslengine.maps.layout_job import LayoutRequest
from zslengine.maps.layouts import Layout
from zslengine.store.catalogue import find_run


def fit_layout(request: LayoutRequest, progress: Progress) -> Layout:
    run = find_run(request.run)
    atlas = read_atlas(run)
    if fitted := atlas.layouts.get(request.settings.key):
        return fitted
    from zslengine.analysis.embeddings.space import read_space
    from zslengine.encoders.device import pick_device
    from zslengine.maps.projection import lay_out

    photos = read_space(run, atlas).photos
    return lay_out(request.settings, photos, str(atlas.digest), progress, pick_device(request.device))
