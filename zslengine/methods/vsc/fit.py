"""Match the unseen centres to clusters of the unlabelled photos."""

import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from torch import Tensor

from zslengine.core.progress import Progress
from zslengine.methods.common.centre_training import CentreTrainer, unit_rows
from zslengine.methods.common.centres import TrainedCentres
from zslengine.methods.task import Task
from zslengine.methods.trainer import Trainer
from zslengine.methods.vsc.spec import VscSettings

ENTROPY_WEIGHT = 0.01
SINKHORN_STEPS = 50
CLUSTERING_STARTS = 10


def chamfer_loss(costs: Tensor) -> Tensor:
    """CDVSc. `costs` are squared distances (unseen classes, clusters)."""
    return costs.amin(dim=1).mean() + costs.amin(dim=0).mean()


def bipartite_loss(costs: Tensor) -> Tensor:
    """BMVSc: the cheapest one-to-one matching."""
    return costs[linear_sum_assignment(costs.detach().cpu())].mean()


def wasserstein_loss(costs: Tensor) -> Tensor:
    """WDVSc: a soft matching, by Sinkhorn's iteration."""
    log_plan = -costs.detach() / ENTROPY_WEIGHT
    for _ in range(SINKHORN_STEPS):
        log_plan = log_plan.log_softmax(dim=0).log_softmax(dim=1)
    return (log_plan.exp() * costs).sum(dim=1).mean()


def train(trainer: Trainer) -> None:
    trainer.train_recogniser(fit)


def fit(task: Task, settings: VscSettings, *, seed: int, device: torch.device, progress: Progress) -> TrainedCentres:
    progress.advance("Clustering the unlabelled photos")
    k_means = KMeans(int(task.unseen.sum()), n_init=CLUSTERING_STARTS, random_state=seed)
    clusters = unit_rows(k_means.fit(normalize(task.unlabelled)).cluster_centers_, device)
    loss = {"chamfer": chamfer_loss, "bipartite": bipartite_loss, "wasserstein": wasserstein_loss}[settings.matching]
    trainer = CentreTrainer(
        task, settings, lambda centres: loss(2 - 2 * centres @ clusters.T), seed=seed, device=device
    )
    trainer.warm_up(progress)
    return trainer.finish(settings.matching_weight, "with cluster matching", progress)
