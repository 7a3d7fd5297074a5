"""What the explorer draws of a recogniser: its test photos, its answers and, for AIBE, maps and centres."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from zslengine.core.files import Arrays
from zslengine.data.dataset import species_name
from zslengine.data.splits import Role, Split
from zslengine.maps.layouts import Anchors, Layout, Positions, cached_layouts
from zslengine.maps.settings import PROJECTIONS, LayoutSettings
from zslengine.methods.aibe.unseen_maps import TWINS, read_map
from zslengine.store.evaluation import read_evaluation, scored_rows
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

# Unseen or unlabelled photos alone are named among the unseen classes. Otherwise every class competes.
CONTEST_OF = {"unseen": "unseen", "seen": "all", "all": "all", "unlabelled": "unseen"}
_ROLES_OF = {
    "unseen": [Role.TEST_UNSEEN],
    "seen": [Role.TEST_SEEN],
    "all": [Role.TEST_UNSEEN, Role.TEST_SEEN],
    "unlabelled": [Role.UNLABELLED],
}


@dataclass(frozen=True)
class Answers:
    """A model's answers in one contest. A frame is a moment of training, and the last is the finished model."""

    named: np.ndarray  # (photos,) rows of the split's classes
    right: np.ndarray  # (frames, photos) flags
    centres: Anchors | Positions | None = None  # (frames, classes) semantic centres


@dataclass(frozen=True)
class MappedModel:
    title: str
    run: RunFolder
    twin: str | None
    figures: dict[str, Any]
    contests: dict[str, Answers]
    steps: tuple[int, ...] = ()  # of each frame, if there are several
    distance: np.ndarray | None = None  # (frames, classes) from semantic to visual centre; NaN if unknown
    shifts: dict[str, np.ndarray] = field(default_factory=dict)  # "visual" and "semantic": measured, and by chance


@dataclass(frozen=True)
class Atlas:
    run: RunFolder
    split: Split
    rows: np.ndarray  # (photos,) rows of the split
    models: list[MappedModel]  # the run's own is the last
    layouts: dict[str, Layout] = field(default_factory=dict)
    visual_centres: dict[str, Anchors | Positions] = field(default_factory=dict)  # (classes,) for each contest
    digest: str | None = None  # of the features, where new maps can be made

    @cached_property
    def labels(self) -> np.ndarray:
        return self.split.labels[self.rows]

    @cached_property
    def paths(self) -> list[str]:
        return [self.split.paths[row] for row in self.rows]

    @cached_property
    def species(self) -> list[str]:
        return [species_name(name) for name in self.split.classes]

    def within(self, scope: str) -> np.ndarray:
        """Flags for the `unseen`, `seen` or `all` test photos, or for the `unlabelled` ones."""
        return np.isin(self.split.roles[self.rows], _ROLES_OF[scope])


def has_full_atlas(run: RunFolder) -> bool:
    return (run.folder / "atlas.safetensors").is_file()


def atlas_digest(run: RunFolder) -> str | None:
    return run.read_arrays("atlas")["digest"].tobytes().hex() if has_full_atlas(run) else None


def read_atlas(run: RunFolder) -> Atlas:
    try:
        if run.manifest.method != "aibe":
            return _answers_alone(run)
        return _full(run) if has_full_atlas(run) else _unseen_alone(run)
    except LookupError as error:
        raise run.damaged("map", error) from error


def stored_centres(arrays: Arrays, contest: str) -> tuple[Anchors, Anchors]:
    """The contest's visual centres (classes), and its semantic centres (snapshots, classes)."""
    visual = Anchors.from_arrays(arrays, f"{contest}.visual.")
    return visual, Anchors.from_arrays(arrays, f"{contest}.semantic.").through(visual)


def _full(run: RunFolder) -> Atlas:
    split, arrays, digest = read_split(run), run.read_arrays("atlas"), atlas_digest(run)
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


def _unseen_alone(run: RunFolder) -> Atlas:
    split, maps = read_split(run), {projection: read_map(run, projection) for projection in PROJECTIONS}
    rows, unseen = split.rows(Role.TEST_UNSEEN), np.flatnonzero(split.unseen)
    places = np.maximum(split.unseen.cumsum() - 1, 0)
    models = []
    for twin, title in TWINS.items():
        stored = maps["tsne"].twins[twin]
        named = unseen[stored.predicted]
        centres = Positions({key: own.twins[twin].centres[None, places] for key, own in maps.items()})
        answers = Answers(named, (named == split.labels[rows])[None], centres)
        distance = np.where(split.unseen, stored.distance[places], np.nan)[None]
        models.append(MappedModel(title, run, twin, _figures(run, twin), {"unseen": answers}, distance=distance))
    layouts = {key: Layout(LayoutSettings.checked(key), own.photos, len(rows), None) for key, own in maps.items()}
    visual = Positions({key: own.visual_centres[places] for key, own in maps.items()})
    return Atlas(run, split, rows, models, layouts, {"unseen": visual})


def _answers_alone(run: RunFolder) -> Atlas:
    stored = read_evaluation(run)
    named = {"unseen": stored.among_unseen, "all": stored.among_all}
    contests = {contest: Answers(answers, (answers == stored.labels)[None]) for contest, answers in named.items()}
    return Atlas(
        run, stored.split, scored_rows(stored.split), [MappedModel(run.name, run, None, run.metrics, contests)]
    )


def _figures(run: RunFolder, twin: str) -> dict[str, Any]:
    return dict(run.metrics.get(twin, run.metrics))
