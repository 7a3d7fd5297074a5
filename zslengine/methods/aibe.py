"""AIBE's semantic stage (Yao et al., 2020): learn where each class's photos lie from its description."""

import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, normalize, one_hot

from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.progress import Progress
from zslengine.core.settings.aibe import AibeSettings
from zslengine.methods.interface import Task

SLOPE = 0.2
POINTS_PER_CURVE = 100


def class_graph(semantics: Tensor, neighbours: int, edge_weight: float) -> Tensor:
    """The normalised adjacency matrix (Eq. 6). It is sparse, since a dense one would blur the classes together."""
    similarity = (semantics @ semantics.T).fill_diagonal_(-torch.inf)
    nearest = similarity.topk(min(neighbours, len(semantics) - 1), dim=1).indices
    links = torch.zeros_like(similarity).scatter_(1, nearest, edge_weight)
    adjacency = torch.maximum(links, links.T).fill_diagonal_(1)
    scale = adjacency.sum(dim=1).rsqrt()
    return scale[:, None] * adjacency * scale


class AttentionalGraphEmbedding(nn.Module):
    def __init__(self, semantic_width: int, width: int, visual_width: int) -> None:
        super().__init__()
        self.graph_input = nn.Linear(semantic_width, width)
        self.attention = nn.Linear(semantic_width, width)
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, visual_width)

    def forward(self, semantics: Tensor, graph: Tensor) -> Tensor:
        related = self.graph_input(graph @ semantics)  # Eq. 8
        own = leaky_relu(self.attention(semantics), SLOPE)  # Eq. 9
        fused = leaky_relu(related * own, SLOPE)  # Eq. 10
        hidden = leaky_relu(self.hidden(graph @ fused), SLOPE)  # Eq. 11
        # Eq. 12, without its activation: backbone features take either sign.
        return normalize(self.output(graph @ hidden), dim=1)  # (classes, visual width)


def seen_alignment_loss(visual_centres: Tensor, semantic_centres: Tensor) -> Tensor:
    """Pull each seen class's semantic centre towards the mean of its photos (Eq. 13)."""
    return (visual_centres - semantic_centres).square().sum(dim=1).mean()


def unseen_alignment_loss(unlabelled: Tensor, unseen_centres: Tensor) -> Tensor:
    """USA: each unlabelled photo draws in the unseen centre that is nearest to it (Eq. 15)."""
    cosines = unlabelled @ unseen_centres.T  # (photos, unseen classes)
    return 1 - cosines.max(dim=1).values.mean()


@dataclass(frozen=True)
class NearestCentre:
    centres: np.ndarray  # (classes, visual width), unit length

    def score(self, features: np.ndarray) -> np.ndarray:
        return features @ self.centres.T / np.linalg.norm(features, axis=1, keepdims=True)


@dataclass(frozen=True)
class Twin(NearestCentre):
    weights: Arrays


class Twins(NamedTuple):
    without_usa: Twin
    with_usa: Twin

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.with_usa.score(features)


def fit(task: Task, settings: AibeSettings, *, seed: int, device: torch.device, progress: Progress) -> Twins:
    """The twins share their start and the warm-up, so USA is all that differs between them."""
    trainer = _Trainer(task, settings, seed, device)
    warm_up = int(settings.warm_up * settings.steps)
    trainer.train(range(warm_up), 0, "warm-up", progress)
    twins = []
    for series, usa_weight in (("without USA", 0.0), ("with USA", settings.usa_weight)):
        branch = copy.deepcopy(trainer)
        branch.train(range(warm_up, settings.steps), usa_weight, series, progress)
        twins.append(branch.result())
    return Twins(*twins)


class _Trainer:
    def __init__(self, task: Task, settings: AibeSettings, seed: int, device: torch.device) -> None:
        def unit_rows(array: np.ndarray | None) -> Tensor:
            return normalize(torch.as_tensor(array, dtype=torch.float32, device=device), dim=1)

        self.steps = settings.steps
        self.unseen = torch.as_tensor(task.unseen, device=device)
        self.unlabelled = unit_rows(task.unlabelled)
        members = one_hot(torch.as_tensor(task.labels, device=device).long(), len(task.unseen)).float()
        self.visual_centres = normalize(members.T @ unit_rows(task.features), dim=1)[~self.unseen]
        self.semantics = unit_rows(_no_wider_than_tall(task.semantics))
        self.graph = class_graph(self.semantics, settings.neighbours, settings.edge_weight)
        torch.manual_seed(seed)
        self.network = AttentionalGraphEmbedding(self.semantics.shape[1], settings.width, task.features.shape[1])
        self.optimiser = torch.optim.Adam(
            self.network.to(device).parameters(), lr=settings.learning_rate, weight_decay=settings.weight_decay
        )

    def train(self, steps: range, usa_weight: float, series: str, progress: Progress) -> None:
        for step in steps:
            centres = self.network(self.semantics, self.graph)
            seen_loss = seen_alignment_loss(self.visual_centres, centres[~self.unseen])
            loss = seen_loss
            if usa_weight:
                loss = loss + usa_weight * unseen_alignment_loss(self.unlabelled, centres[self.unseen])  # Eq. 16
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            if step % max(1, self.steps // POINTS_PER_CURVE) == 0 or step in (steps[0], steps[-1]):
                if not loss.isfinite():
                    raise UserError(f"The loss diverged at step {step}. Lower learning_rate.")
                unseen_loss = unseen_alignment_loss(self.unlabelled, centres[self.unseen].detach())
                progress.record("Seen alignment loss", series, step, seen_loss.item())
                progress.record("Unseen alignment loss", series, step, unseen_loss.item())
                progress.advance(f"AIBE, {series}", step + 1, self.steps)

    @torch.no_grad()
    def result(self) -> Twin:
        weights = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return Twin(self.network(self.semantics, self.graph).cpu().numpy(), weights)


def _no_wider_than_tall(semantics: np.ndarray) -> np.ndarray:
    """Thousands of terms span no more directions than there are classes; rotating into those keeps every angle."""
    if semantics.shape[1] <= 2 * len(semantics):
        return semantics
    left, strengths, _ = np.linalg.svd(semantics, full_matrices=False)
    return left * strengths
