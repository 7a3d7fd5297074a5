"""How sure the built-in run may be that a bird is one of CUB's species. No test photo of CUB is read."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from zslengine.data.splits import Role
from zslengine.guides.ranking import NAMED_FROM, UNLISTED_SHARE
from zslengine.methods.common.calibration import fit_temperature
from zslengine.methods.common.novelty import Novelty, NoveltyCalibration, novelty_features
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.common.whitening import Whitening, class_means, unit
from zslengine.methods.model import DetectsNovelty, FindsParts
from zslengine.methods.registry import built_in_that, model_of

FOLDS = 5
WARNED_SHARE = 0.03
KNOWN, RELATED, OTHER = "CUB's species, photos held out", "CUB's species, held out whole", "Species that CUB lacks"


class Scored(NamedTuple):
    scores: np.ndarray  # (photos, classes)
    centres: np.ndarray
    labels: np.ndarray  # -1 for a species that is not among the classes


def held_out_scores(others: np.ndarray) -> dict[str, list[Scored]]:
    """Each fold fits the whitening and the centres anew, without a fifth of the training photos and of the species."""
    model = model_of(built_in_that(DetectsNovelty), DetectsNovelty)
    parts, rows = model_of(built_in_that(FindsParts), FindsParts), model.split.rows(Role.TRAIN)
    vectors, labels = photo_vectors(parts.whole_features()[rows], parts.part_features()[rows]), model.split.labels[rows]
    random = np.random.default_rng(0)
    photo_folds, class_folds = random.permutation(len(rows)) % FOLDS, random.permutation(labels.max() + 1) % FOLDS
    groups: dict[str, list[Scored]] = {KNOWN: [], RELATED: []}
    for fold in range(FOLDS):
        listed, held = class_folds[labels] != fold, photo_folds == fold
        classes, own = np.unique(labels[listed & ~held], return_inverse=True)
        whitening = Whitening.fit(vectors[listed & ~held], own, model.run.manifest.settings["shrinkage"])
        centres = class_means(whitening(vectors[listed & ~held]), own, len(classes))
        for group, chosen in ((KNOWN, listed & held), (RELATED, ~listed)):
            truth = np.where(listed[chosen], np.searchsorted(classes, labels[chosen]), -1)
            groups[group].append(Scored(whitening(vectors[chosen]) @ unit(centres).T, centres, truth))
    return groups | {OTHER: [Scored(model.fitted.score(others), model.fitted.centres, np.full(len(others), -1))]}


def fit_novelty(groups: dict[str, list[Scored]]) -> Novelty:
    """Half of the unlisted birds are taken to be close relatives of CUB's, as its own held-out species are."""
    features = {
        group: np.vstack([novelty_features(fold.scores, fold.centres) for fold in folds])
        for group, folds in groups.items()
    }
    shares = {KNOWN: 1 - UNLISTED_SHARE, RELATED: UNLISTED_SHARE / 2, OTHER: UNLISTED_SHARE / 2}
    sizes = [len(features[group]) for group in shares]
    weights = np.repeat(np.divide(list(shares.values()), sizes), sizes) * sum(sizes)
    fitted = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(
        np.vstack([features[group] for group in shares]), np.repeat([True, False, False], sizes), weights
    )
    return Novelty(
        run=str(built_in_that(DetectsNovelty).manifest.content_hash),
        weights=fitted.coef_[0].round(3).tolist(),
        temperature=round(float(np.mean([fit_temperature(fold.scores, fold.labels) for fold in groups[KNOWN]])), 5),
        unfamiliar_below=round(float(np.quantile(expit(features[KNOWN] @ fitted.coef_[0]), WARNED_SHARE)), 3),
    )


def novelty_rows(groups: dict[str, list[Scored]], novelty: Novelty) -> list[list[str]]:
    """For the run's own calibration and the shipped one: the warned, the named, and those given over 99%."""
    own, rows = model_of(built_in_that(DetectsNovelty), DetectsNovelty).fitted.calibration, []
    for group, folds in groups.items():
        rows.append([group])
        for make in (
            lambda centres: replace(own, centres=centres),
            lambda centres: NoveltyCalibration(centres, novelty),
        ):
            warned, best = np.array(
                [
                    (calibration.is_unfamiliar(scores), calibration.probabilities(scores).max())
                    for fold in folds
                    for calibration in [make(fold.centres)]
                    for scores in fold.scores
                ]
            ).T
            rows[-1].append(
                " / ".join(f"{100 * flags.mean():.1f}" for flags in (warned, best >= NAMED_FROM, best > 0.99))
            )
    return rows
