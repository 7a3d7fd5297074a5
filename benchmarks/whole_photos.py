"""`zsl ground` on whole photos, from the pixels to the name."""

from pathlib import Path

import numpy as np

from benchmarks.lab import Lab
from benchmarks.markdown import table
from zslengine.birds.marks.vocabulary import mark_support
from zslengine.core.errors import UserError
from zslengine.core.metrics import percent
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.benchmarks.photo_folders import PHOTO_SUFFIXES
from zslengine.data.photos import read_photo
from zslengine.data.splits import Role
from zslengine.methods.marks.figures import colour_figures
from zslengine.pipelines.grounding.grounder import Grounder
from zslengine.pipelines.grounding.result import Grounding
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.store.catalogue import BUILT_IN
from zslengine.store.tables import read_split


def whole_photos(lab: Lab) -> list[str]:
    if lab.other_birds is None:
        raise UserError("This study needs a folder of birds that CUB lacks. Give it with --other-birds.")
    # The built-in run has every unseen photo in its pool, so a twin with half of them names the species.
    namer = lab.run("transport", "ps", {"pool_share": [0.5]}, features=BUILT_IN["detector"])
    split, photos, grounder = read_split(namer), read_cub(lab.whole_photos or lab.data), Grounder(grounding_runs(namer))
    row_of = {path: row for row, path in enumerate(split.paths)}
    in_split = np.array([row_of[path] for path in photos.paths])
    roles, pooled = split.roles[in_split], np.isin(in_split, namer.read_arrays("pool")["rows"])

    def sight(files: list[Path]) -> list[Grounding | None]:
        sightings = []
        for done, file in enumerate(files):
            lab.progress.advance("Grounding whole photos", done, len(files))
            sightings.append(grounder.sight(read_photo(file)))
        return sightings

    tested = np.flatnonzero(roles != Role.TRAIN).tolist()
    seen = dict(zip(tested, sight([photos.file(row) for row in tested]), strict=True))
    rows = []
    for name, group in (
        ("Unseen species, left out of the pool", (roles == Role.TEST_UNSEEN) & ~pooled),
        ("Seen species, test photos", roles == Role.TEST_SEEN),
    ):
        answers = [(seen[row], split.labels[in_split[row]]) for row in np.flatnonzero(group).tolist()]
        right = [bool(sighting and sighting.classification.likeliest[0] == label) for sighting, label in answers]
        rows.append([name, *_found_and_warned([sighting for sighting, _ in answers]), _percent(right)])
    others = sight([file for file in sorted(lab.other_birds.rglob("*")) if file.suffix.lower() in PHOTO_SUFFIXES])
    rows.append(["Other birds", *_found_and_warned(others), "-"])

    unseen = {row: sighting for row, sighting in seen.items() if sighting and roles[row] == Role.TEST_UNSEEN}
    support = mark_support(np.asarray(photos.attributes))[photos.labels[list(unseen)]]
    colours = colour_figures(np.array([sighting.table_marks for sighting in unseen.values()]), support)
    return [
        table(
            "Naming by optimal transport, with levelling left on",
            ["", "photos", "a bird is found", "of those, called unfamiliar", "200-way top-1"],
            rows,
        ),
        table(
            "Field marks of unseen species",
            ["birds found", "colour agreement", "colour contrast"],
            [[str(len(unseen)), *(f"{colours[key]:.1f}" for key in ("colour_agreement", "colour_contrast"))]],
        ),
    ]


def _found_and_warned(sightings: list[Grounding | None]) -> list[str]:
    found = [sighting is not None for sighting in sightings]
    return [str(len(sightings)), _percent(found), _percent([each.unfamiliar for each in sightings if each])]


def _percent(flags: list[bool]) -> str:
    return f"{percent(np.array(flags)):.1f}" if flags else "-"
