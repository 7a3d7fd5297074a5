"""Each constant is the one under which the true answers of simulated guides and folders are likeliest."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from benchmarks.guides.simulation import Birds, Trial, flags, some_kinds, trial, uneven
from zslengine.data.splits import Role
from zslengine.guides.constants import Constants, Fusion
from zslengine.guides.evidence import built_in_models
from zslengine.guides.fusion import MANY_PHOTOS, MOST_EXAMPLES, TERMS, classifier
from zslengine.guides.links import Links, link, pair_features
from zslengine.guides.ranking import (
    UNCORRECTED,
    UNLISTED_SHARE,
    Ranking,
    Refinement,
    probabilities_alone,
    rank_alone,
    rank_together,
)
from zslengine.methods.common.whitened_centres import photo_vectors

GUIDES = 700
PHOTOS_A_GUIDE = 24
MANY_EXAMPLES = 30
FOLDERS = 15
CORRECTED_SHARE = 0.05
RIDGE = 5e-4
LEADS = {"names": ("descriptions", "names"), "photos": ("photos",), "descriptions": ("descriptions",)}


def fit_constants(model: str, with_model: Birds, with_any: Birds, pools: list[np.ndarray]) -> Constants:
    """The two sets of birds differ in how the image-and-text model's cosines are scaled. A trial keeps to one pool."""
    fusions = [_fit_fusion(birds, pools) for birds in (with_model, with_any)]
    for fusion in fusions:
        fusion.weights[MANY_PHOTOS] = _many_photos()
    random, refinement = np.random.default_rng(0), {}
    for lead, kinds in LEADS.items():
        birds, fusion = (with_model, fusions[0]) if "names" in kinds else (with_any, fusions[1])
        folders = [_folder(birds, pools[at % len(pools)], kinds, at, random) for at in range(FOLDERS)]
        refinement[lead] = _fit_refinement(birds, folders, fusion)
    return Constants(
        image_text_model=model, with_that_model=fusions[0], with_any_model=fusions[1], refinement=refinement
    )


@cache
def _many_photos() -> dict[str, float]:
    """From CUB's training photos, of which a species has plenty."""
    models, random = built_in_models(), np.random.default_rng(0)
    rows = models.parts.split.rows(Role.TRAIN)
    appearance = models.appearance(photo_vectors(models.parts.whole_features(), models.parts.part_features())[rows])
    species, labels = np.unique(models.parts.split.labels[rows], return_inverse=True)
    # No crowding: it is measured against these very species.
    cues = np.c_[appearance, np.zeros((len(rows), 3)), np.ones(len(rows))].astype(np.float32)
    no_text = np.zeros((len(species), appearance.shape[1]), np.float32)
    birds = Birds(labels, cues, appearance, cues[:, :0], no_text, no_text[:, :0], no_text[:, :0], None)
    guides = [_guide(birds, np.arange(len(species)), random, of_many_photos=True) for _ in range(GUIDES // 5)]
    counted_once = [
        replace(own, evidence=replace(own.evidence, photo_counts=np.ones(len(own.evidence.claims)))) for own in guides
    ]
    fitted = _fit_weights(birds, counted_once)["photos"]
    return {
        "photo_centre": round(fitted["photo_centre"] + fitted["photo_centre_if_few"], 3),
        "bias": round(fitted["bias"] + fitted["few"], 3),
    }


def _fit_fusion(birds: Birds, pools: list[np.ndarray]) -> Fusion:
    random = np.random.default_rng(0)
    weights = _fit_weights(birds, [_guide(birds, pools[at % len(pools)], random) for at in range(GUIDES)])
    folders = [_folder(birds, pools[at % len(pools)], ("names",), at, random) for at in range(FOLDERS)]
    return Fusion(weights=weights, links=_fit_links(birds, folders))


def links_of(birds: Birds, folder: Trial, weights: list[float]) -> Links:
    return link(birds.appearance[folder.rows], birds.images[folder.rows], weights)


def _guide(birds: Birds, species: np.ndarray, random: np.random.Generator, *, of_many_photos: bool = False) -> Trial:
    """Of any size, whose species have the same kinds of evidence or each its own."""
    listed = random.choice(species, int((0.8 * len(species)) ** np.sqrt(random.random())), replace=False)
    kinds = some_kinds(len(listed) if random.random() < 0.4 else 1, random)
    examples = random.choice([1, 1, 2, MOST_EXAMPLES])
    if of_many_photos:
        kinds, examples = flags(["photos"]), MANY_EXAMPLES
    drawn = trial(birds, listed, species, kinds, random, examples=examples, scientific=random.random() < 0.3)
    unlisted, sizes = drawn.truth == len(listed), np.bincount(birds.labels[drawn.rows])[birds.labels[drawn.rows]]
    shares = (
        np.where(unlisted, UNLISTED_SHARE / (len(species) - len(listed)), (1 - UNLISTED_SHARE) / len(listed)) / sizes
    )
    return drawn.of(random.choice(len(shares), PHOTOS_A_GUIDE, p=shares / shares.sum()))


def _folder(birds: Birds, species: np.ndarray, kinds: tuple[str, ...], at: int, random: np.random.Generator) -> Trial:
    """In turn: all species present, a fifth present, half unlisted, uneven sizes with some unlisted, half unlisted."""
    pool = random.permutation(species)[:100]
    listed, present = [(1, 1), (1, 0.2), (0.5, 1), (0.8, 1), (0.5, 1)][at % 5]
    drawn = trial(birds, pool[: int(listed * len(pool))], pool[: int(present * len(pool))], flags(kinds), random)
    return drawn.of(uneven(birds.labels[drawn.rows], random)) if at % 5 == 3 else drawn


def _fit_weights(birds: Birds, guides: list[Trial]) -> dict[str, dict[str, float]]:
    """Multinomial logistic regression, by Newton's method."""
    combinations = sorted({own for guide in guides for own in guide.evidence.combinations} - {""})
    keys = [(own, term) for own in combinations for term, kind in TERMS.items() if kind is None or kind in own]
    designs = []
    for guide in guides:
        has = np.array(guide.evidence.combinations)
        terms = {
            term: birds.cues[guide.rows] @ classifier(guide.evidence, {own: {term: 1} for own in has}).T
            for term in TERMS
        }
        used = [at for at, (own, _) in enumerate(keys) if own in has]
        design = np.stack([terms[keys[at][1]] * (has == keys[at][0]) for at in used], axis=2)
        prior = np.log(probabilities_alone(np.zeros(len(has))))
        designs.append((np.pad(design, ((0, 0), (0, 1), (0, 0))), used, prior, guide.truth))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = RIDGE * weights @ weights, 2 * RIDGE * weights
        for design, used, prior, truth in designs:
            logs, photos = log_softmax(design @ weights[used] + prior, axis=1), np.arange(len(truth))
            total -= logs[photos, truth].sum()
            gradient[used] += np.tensordot(np.exp(logs), design, 2) - design[photos, truth].sum(axis=0)
        return total, gradient

    def hessian(weights: np.ndarray) -> np.ndarray:
        total = 2 * RIDGE * np.eye(len(keys))
        for design, used, prior, _ in designs:
            belief = np.exp(log_softmax(design @ weights[used] + prior, axis=1))[..., None]
            scaled = (np.sqrt(belief) * (design - (belief * design).sum(axis=1, keepdims=True))).reshape(-1, len(used))
            total[np.ix_(used, used)] += scaled.T @ scaled
        return total

    options = {"initial_trust_radius": 30, "gtol": 0.05}
    fitted = minimize(loss, np.zeros(len(keys)), jac=True, hess=hessian, method="trust-exact", options=options).x
    weights: dict[str, dict[str, float]] = {own: {} for own in combinations}
    for (own, term), value in zip(keys, fitted, strict=True):
        weights[own][term] = round(float(value), 3)
    return weights


def _fit_links(birds: Birds, folders: list[Trial]) -> list[float]:
    features, same = [], []
    for folder in folders:
        rows, pairs = pair_features(birds.appearance[folder.rows], birds.images[folder.rows])
        labels = birds.labels[folder.rows]
        features.append(pairs.reshape(-1, pairs.shape[2]))
        same.append((labels[rows] == labels[:, None]).ravel())
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(np.vstack(features), np.concatenate(same))
    return [round(float(weight), 3) for weight in model.coef_[0]]


def _fit_refinement(birds: Birds, folders: list[Trial], fusion: Fusion) -> Refinement:
    cases = []
    for at, folder in enumerate(folders):
        cues, matrix = birds.cues[folder.rows], classifier(folder.evidence, fusion.weights)
        corrected = np.full(len(cues), UNCORRECTED)
        if at % 3 == 2:  # as a user corrects: the most doubtful first
            alone = rank_alone(cues, matrix)
            sureness = np.maximum(alone.probabilities[:, 0], alone.unlisted)
            doubtful = np.argsort(sureness)[: round(CORRECTED_SHARE * len(cues))]
            corrected[doubtful] = folder.truth[doubtful]
        # Scores are linear in the cues, so ratios can stand in for them, which is far quicker.
        identity = np.eye(len(matrix), dtype=np.float32)
        links, appearance = links_of(birds, folder, fusion.links), birds.appearance[folder.rows]
        cases.append((folder.truth, corrected, (cues @ matrix.T, identity, appearance, links, corrected)))
    scale = np.array([1, 1, 3, 20, 10, 0.5])  # so that a step of one size suits them all

    def loss(values: np.ndarray) -> float:
        settings, total = Refinement(*(values * scale).tolist()), 0.0
        for truth, corrected, case in cases:
            probabilities = probability_of(truth, rank_together(*case, settings), len(case[1]))
            total -= np.log(probabilities[corrected == UNCORRECTED]).mean()
        return total / len(cases)

    bounds = [(-0.8, 1), (0, 2), (-2, 2), (0, 1), (0, 2), (0, 2)]
    options = {"eps": 1e-2, "ftol": 1e-3, "maxiter": 8}
    fitted = minimize(loss, [-0.3, 0.3, 0.3, 0.25, 0.8, 1.4], bounds=bounds, options=options).x
    return Refinement(*(fitted * scale).round(3).tolist())


def probability_of(truth: np.ndarray, ranking: Ranking, species: int) -> np.ndarray:
    """With a floor, which stands for species off the shortlist and for wrong labels."""
    listed = (ranking.probabilities * (ranking.labels == truth[:, None])).sum(axis=1)
    return np.where(truth == species, ranking.unlisted, listed) + 1e-3
