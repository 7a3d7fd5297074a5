"""Which run plays which role in grounding a photo."""

from zslengine.core.errors import UserError
from zslengine.methods.model import (
    DetectsNovelty,
    FindsBirds,
    FindsParts,
    LinksTerms,
    Model,
    NamesPhotos,
    PointsAtPhrases,
    ReadsDescriptions,
    ReadsMarks,
)  # fmt: skip
from zslengine.methods.registry import built_in_that, can, methods_that
from zslengine.store.run import RunFolder

GroundingRuns = dict[type[Model], RunFolder]

# A run plays the first of these that it can. The last is played only on request, and then names the species.
ROLES = (FindsBirds, FindsParts, ReadsMarks, LinksTerms, ReadsDescriptions, DetectsNovelty, NamesPhotos)


def can_ground(run: RunFolder) -> bool:
    """Grounding passes a photo through a backbone as it was published, and names CUB's keypoints."""
    made = run.manifest
    return (
        any(can(run, role) for role in ROLES) and made.dataset == "CUB" and bool(made.backbone) and not made.fine_tuned
    )


def grounding_runs(*replacements: RunFolder) -> GroundingRuns:
    """The built-in run for each role, unless one that can play it is given."""
    runs: GroundingRuns = {role: built_in_that(role) for role in (*ROLES[:-1], PointsAtPhrases)}
    for run in replacements:
        if not can_ground(run):
            able = ", ".join(dict.fromkeys(method for role in ROLES for method in methods_that(role)))
            raise UserError(
                f"{run.name} cannot ground a photo. "
                f"Choose a run of {able} that was trained on CUB's photos with a frozen backbone."
            )
        runs[next(role for role in ROLES if can(run, role))] = run
        if can(run, PointsAtPhrases):  # besides reading descriptions
            runs[PointsAtPhrases] = run
    return runs


def naming_run(runs: GroundingRuns) -> RunFolder:
    return runs.get(NamesPhotos, runs[DetectsNovelty])
