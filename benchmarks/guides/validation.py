"""Each half of the training species, named with constants that were fitted on the other half."""

import numpy as np

from benchmarks.guides.fitting import fit_constants, links_of
from benchmarks.guides.simulation import Birds, Trial, flags, trial, uneven
from benchmarks.guides.training_birds import TrainingBirds
from benchmarks.markdown import table
from zslengine.guides.constants import Constants, Fusion
from zslengine.guides.fusion import KINDS, classifier
from zslengine.guides.ranking import NAMED_FROM, UNCORRECTED, rank_alone, rank_together

DRAWS = 4
USES = [KINDS[:1], KINDS[1:2], KINDS[2:], KINDS[:2], KINDS[::2], KINDS[1:], KINDS]
FOLDERS = {"all present": (1, 1), "a fifth present": (1, 0.2), "uneven": (1, 1), "half unlisted": (0.5, 1)}

Fold = tuple[Constants, np.ndarray]  # and the species that they were not fitted on


def folds_of(birds: TrainingBirds, model: str) -> list[Fold]:
    halves = birds.halves
    return [(fit_constants(model, birds.with_model, birds.with_any, [halves[1 - at]]), halves[at]) for at in (0, 1)]


def validation_table(birds: TrainingBirds, folds: list[Fold]) -> str:
    rows = [[" + ".join(use), *(_cell(birds, folds, use, folder) for folder in FOLDERS)] for use in USES]
    other = [_cell(birds, folds, KINDS[:2], folder, any_model=True) for folder in FOLDERS]
    rows.append(["descriptions + names, scaled as for another model", *other])
    header = ["evidence", *list(FOLDERS)[:-1], "half unlisted: `named` is right / listed are `named`"]
    return table("Validation: top-1 alone → together", header, rows)


def _cell(birds: TrainingBirds, folds: list[Fold], use: tuple[str, ...], folder: str, any_model: bool = False) -> str:
    random, outcomes = np.random.default_rng(1), []
    is_calibrated = "names" in use and not any_model
    own = birds.with_model if is_calibrated else birds.with_any
    for constants, species in folds * DRAWS:
        pool = random.permutation(species)
        listed, present = (pool[: int(share * len(pool))] for share in FOLDERS[folder])
        drawn = trial(own, listed, present, flags(use), random)
        drawn = drawn.of(uneven(own.labels[drawn.rows], random)) if folder == "uneven" else drawn
        fusion = constants.with_that_model if is_calibrated else constants.with_any_model
        outcomes.append(_outcomes(own, drawn, fusion, constants))
    cells = []
    for right, named, is_listed in np.concatenate(outcomes, axis=2):
        shares = [right] if is_listed.all() else [right[named], named[is_listed]]
        cells.append(" / ".join(f"{100 * share.mean():.1f}" for share in shares))
    return " → ".join(cells)


def _outcomes(birds: Birds, drawn: Trial, fusion: Fusion, constants: Constants) -> np.ndarray:
    """(alone and together, 3, photos) flags: right, named, listed."""
    cues, matrix = birds.cues[drawn.rows], classifier(drawn.evidence, fusion.weights)
    links, settings = links_of(birds, drawn, fusion.links), constants.refinement[drawn.evidence.leading_kind]
    together = rank_together(
        cues, matrix, birds.appearance[drawn.rows], links, np.full(len(cues), UNCORRECTED), settings
    )
    return np.array(
        [
            [ranking.labels[:, 0] == drawn.truth, ranking.probabilities[:, 0] >= NAMED_FROM, drawn.truth < len(matrix)]
            for ranking in (rank_alone(cues, matrix), together)
        ]
    )
