"""Read the maps of the twins' centres, as mapping.py stores them."""

from typing import Any

import numpy as np

from zslengine.core.files import Arrays
from zslengine.data.splits import Role, Split
from zslengine.maps.atlas import Answers, Atlas, MappedModel, atlas_digest
from zslengine.maps.layouts import Anchors, Layout, Positions, cached_layouts
from zslengine.maps.settings import PROJECTIONS, LayoutSettings
from zslengine.store.evaluation import scored_rows
from zslengine.store.run import RunFolder

TWINS = {"without_usa": "Without USA", "with_usa": "With USA"}


def stored_centres(arrays: Arrays, contest: str) -> tuple[Anchors, Anchors]:
    """The contest's visual centres (classes), and its semantic centres (snapshots, classes)."""
    visual = Anchors.from_arrays(arrays, f"{contest}.visual.")
    return visual, Anchors.from_arrays(arrays, f"{contest}.semantic.").through(visual)


def read_full_atlas(run: RunFolder, split: Split) -> Atlas:
    arrays, digest = run.read_arrays("atlas"), atlas_digest(run)
    rows = scored_rows(split)
    # Only the unseen classes' centres are stored for their own contest.
    places = {"unseen": np.maximum(split.unseen.cumsum() - 1, 0), "all": np.arange(len(split.classes))}
    if not len(split.rows(Role.TEST_SEEN)):
        del places["all"]
    visual: dict[str, Anchors | Positions] = {}
    anchors = {}
    for contest, at in places.items():
        own, semantic = stored_centres(arrays, contest)
        visual[contest], anchors[contest] = own[at], semantic[:, at]
    models = []
    for twin, title in TWINS.items():
        frames, contests = arrays[f"{twin}.frames"], {}
        for contest, centres in anchors.items():
            right = np.unpackbits(arrays[f"{contest}.right"][frames], axis=1, count=len(rows)).astype(bool)
            contests[contest] = Answers(arrays[f"{contest}.{twin}"].astype(int), right, centres[frames])
        shifts = {"visual": arrays["visual.shift"], "semantic": arrays[f"{twin}.shift"]}
        steps, distance = tuple(arrays["steps"].tolist()), arrays["distance"][frames]
        models.append(MappedModel(title, run, twin, _figures(run, twin), contests, steps, distance, shifts))
    layouts = {key: Layout.from_arrays(LayoutSettings.checked(key), arrays, f"{key}.") for key in PROJECTIONS}
    layouts |= {key: layout for key, layout in cached_layouts(str(digest)).items() if key not in layouts}
    return Atlas(run, split, rows, models, layouts, visual, digest)


def read_unseen_maps(run: RunFolder, split: Split) -> Atlas:
    """Format 1 promises no more than these: the finished twins on the unseen photos."""
    arrays, rows, models = run.read_arrays("layouts"), split.rows(Role.TEST_UNSEEN), []
    places = np.maximum(split.unseen.cumsum() - 1, 0)
    for twin, title in TWINS.items():
        named = arrays[f"{twin}.predicted"].astype(int)
        centres = Positions({key: arrays[f"{key}.{twin}"][None, places] for key in PROJECTIONS})
        answers = Answers(named, (named == split.labels[rows])[None], centres)
        distance = np.where(split.unseen, arrays[f"{twin}.distance"][places], np.nan)[None]
        models.append(MappedModel(title, run, twin, _figures(run, twin), {"unseen": answers}, distance=distance))
    layouts = {
        key: Layout(LayoutSettings.checked(key), arrays[f"{key}.photos"], len(rows), None) for key in PROJECTIONS
    }
    visual = Positions({key: arrays[f"{key}.visual"][places] for key in PROJECTIONS})
    return Atlas(run, split, rows, models, layouts, {"unseen": visual})


def _figures(run: RunFolder, twin: str) -> dict[str, Any]:
    return dict(run.metrics.get(twin, run.metrics))
