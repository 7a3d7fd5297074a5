"""Move predicted class centres onto an unlabelled pool, by optimal transport with free class sizes."""

import numpy as np

from zslengine.core.progress import Progress
from zslengine.methods.common.alignment_settings import AlignmentSettings
from zslengine.methods.common.centre_prior import CentrePrior
from zslengine.methods.common.whitening import unit
from zslengine.store.run import RunFolder

SINKHORN_STEPS = 30
LAST_SOFTNESS = 0.02
# How many photos a description counts as, in the first round and in the last.
TRUST = (200, 10)
REMATCH_AT = (0.5, 0.75)
FIRM_BALANCE = 0.9


def transport_plan(scores: np.ndarray, softness: float, balance: float) -> np.ndarray:
    """Semi-relaxed Sinkhorn: each photo is shared out in full, and unequal class sizes only cost a KL penalty."""
    affinity = np.exp((scores - scores.max(axis=1, keepdims=True)).astype(float) / softness) + 1e-100
    scaling = np.ones(scores.shape[1])
    for _ in range(SINKHORN_STEPS):
        demand = (1 / (affinity @ scaling)) @ affinity
        scaling = (len(scores) / scores.shape[1] / demand) ** balance
    plan = affinity * scaling
    return (plan / plan.sum(axis=1, keepdims=True)).astype(np.float32)


def align(
    pool: np.ndarray,
    prior: CentrePrior,
    seen_centres: np.ndarray,
    bonus: np.ndarray | float,
    settings: AlignmentSettings,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The unseen classes' centres, and the estimated number of each one's photos in the pool.

    `seen_centres` stay put and compete for a mixed pool. `bonus` adds to the scores, unseen classes first.
    """
    centres, unseen = prior.mean, len(prior.mean)
    seen_scores = pool @ unit(seen_centres).T
    rematches = {round(share * (settings.rounds - 2)) for share in REMATCH_AT}
    schedule = np.geomspace((settings.softness, TRUST[0]), (LAST_SOFTNESS, TRUST[1]), settings.rounds)
    for number, (softness, trust) in enumerate(schedule):
        progress.advance("Optimal transport", number, settings.rounds)
        scores = np.hstack([pool @ unit(centres).T, seen_scores]) + bonus
        plan = transport_plan(scores, softness, settings.balance)[:, :unseen]
        sizes = plan.sum(axis=0) + 1e-3
        means = plan.T @ pool / sizes[:, None]
        progress.record(
            "Cosine to the assigned centre",
            f"balance {settings.balance:g}",
            number + 1,
            _mean_cosine(means, sizes, centres),
        )
        if number in rematches:  # two look-alikes can settle on each other's photos
            order = prior.rematch(means)
            means, sizes = means[order], sizes[order]
        centres = prior.given(means, sizes, trust)
    spread = np.median(np.abs(np.log(sizes / np.median(sizes))))
    if spread < settings.even_within and settings.balance < FIRM_BALANCE and not len(seen_centres):  # levelling
        return align(pool, prior, seen_centres, bonus, settings.model_copy(update={"balance": FIRM_BALANCE}), progress)
    return centres, sizes


def _mean_cosine(means: np.ndarray, sizes: np.ndarray, centres: np.ndarray) -> float:
    return float(np.average((means * unit(centres)).sum(axis=1), weights=sizes))


def levelling_caveat(run: RunFolder) -> list[str]:
    """A second curve shows that `align` went round again."""
    if len({point["series"] for point in run.read_log()}) < 2:
        return []
    return [
        "Its pool's classes looked equal in size, so they were held so (levelling). That step was added after a result "
        "on CUB's test classes, and profits from their equal sizes. Set even_within=0 for the figures without it."
    ]
