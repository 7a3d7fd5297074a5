"""Map the test photos, and place the twins' centres on the maps through training."""

from contextlib import suppress

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.metrics import best_among
from zslengine.data.dataset import UNLABELLED
from zslengine.data.splits import Role, Split
from zslengine.maps.atlas import atlas_digest
from zslengine.maps.layouts import Layout, features_digest
from zslengine.maps.neighbours import anchor, between, domain_shift, unit, visual_centres
from zslengine.maps.projection import lay_out
from zslengine.maps.settings import PROJECTIONS, LayoutSettings
from zslengine.methods.aibe.atlas import TWINS, stored_centres
from zslengine.methods.aibe.model import AibeModel, Twins
from zslengine.methods.common.centres import NearestCentre
from zslengine.methods.trainer import Trainer
from zslengine.store.catalogue import built_in
from zslengine.store.evaluation import scored_rows


def write_maps(trainer: Trainer, twins: Twins) -> None:
    split, features, test = trainer.plan.split, trainer.tables["features"], scored_rows(trainer.plan.split)
    digest = features_digest(features[test])
    layouts = _layouts(unit(features[test]), digest, trainer)
    trainer.progress.advance("Placing the centres")
    atlas = _atlas(split, twins, features) | {"digest": np.frombuffer(bytes.fromhex(digest), np.uint8)}
    for projection, layout in layouts.items():
        atlas |= layout.as_arrays(f"{projection}.")
    trainer.run.write_arrays("atlas", atlas)
    trainer.run.write_arrays("layouts", _unseen_maps(split, atlas, layouts))


def _layouts(photos: np.ndarray, digest: str, trainer: Trainer) -> dict[str, Layout]:
    with suppress(UserError):
        if atlas_digest(built_in("aibe")) == digest:  # a first run on the built-in features need not wait for a fit
            layouts = AibeModel(built_in("aibe")).atlas().layouts
            return {projection: layouts[projection] for projection in PROJECTIONS}
    return {
        key: lay_out(LayoutSettings.checked(key), photos, digest, trainer.progress, trainer.device)
        for key in PROJECTIONS
    }


def _atlas(split: Split, twins: Twins, features: np.ndarray) -> Arrays:
    """The centres and answers through training. A snapshot is one set of centres; the twins share the warm-up's."""
    test = scored_rows(split)
    scored, labels = features[test], split.labels[test]
    photos, visual = unit(scored), visual_centres(unit(features), split.labels, len(split.classes))
    known = split.has_photos
    shown_as = np.where(labels == UNLABELLED, best_among(twins.score(scored), split.unseen), labels)
    if not known.all():  # these stand-ins only place such a class on the map, and enter no figure
        stand_ins = visual_centres(photos, shown_as, len(known))
        visual[~known] = np.where(stand_ins.any(axis=1, keepdims=True), stand_ins, twins.with_usa.centres)[~known]
    atlas = {"steps": np.array(list(twins.with_usa.history))}
    atlas["visual.shift"] = domain_shift(visual[known], split.unseen[known])

    kept: dict[bytes, int] = {}
    snapshots: list[np.ndarray] = []
    for name, twin in zip(TWINS, twins[:2], strict=True):
        for centres in twin.history.values():
            if kept.setdefault(centres.tobytes(), len(kept)) == len(snapshots):
                snapshots.append(centres)
        atlas[f"{name}.frames"] = np.array([kept[centres.tobytes()] for centres in twin.history.values()])
        atlas[f"{name}.shift"] = domain_shift(twin.centres, split.unseen)
    atlas["distance"] = np.linalg.norm(np.array(snapshots) - visual, axis=-1)
    atlas["distance"][:, ~known] = np.nan

    contests = {"unseen": split.unseen, "all": np.ones_like(split.unseen)}
    named: dict[str, list[np.ndarray]] = {contest: [] for contest in contests}
    for centres in snapshots:
        scores = NearestCentre(centres).score(scored)
        for contest, classes in contests.items():
            named[contest].append(best_among(scores, classes).astype(np.min_scalar_type(len(classes))))
    for contest, classes in contests.items():
        atlas |= anchor(visual[classes], photos, classes[shown_as]).as_arrays(f"{contest}.visual.")
        atlas |= between(np.array(snapshots)[:, classes], visual[classes]).as_arrays(f"{contest}.semantic.")
        atlas[f"{contest}.right"] = np.packbits(np.array(named[contest]) == labels, axis=1)
        atlas |= {f"{contest}.{name}": named[contest][atlas[f"{name}.frames"][-1]] for name in TWINS}
    return atlas


def _unseen_maps(split: Split, atlas: Arrays, layouts: dict[str, Layout]) -> Arrays:
    """The finished twins on the unseen photos, as plain positions, which is what format 1 promises."""
    unseen = split.roles[scored_rows(split)] == Role.TEST_UNSEEN
    visual, semantic = stored_centres(atlas, "unseen")
    centres, maps = {"visual": visual}, {}
    for name in TWINS:
        last = atlas[f"{name}.frames"][-1]
        centres[name] = semantic[last]
        maps[f"{name}.predicted"] = atlas[f"unseen.{name}"][unseen].astype(np.int32)
        maps[f"{name}.distance"] = atlas["distance"][last, split.unseen]
    for projection, layout in layouts.items():
        maps[f"{projection}.photos"] = layout.photos[unseen]
        maps |= {f"{projection}.{name}": anchors.on(layout) for name, anchors in centres.items()}
    return maps
