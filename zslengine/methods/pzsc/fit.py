"""Part zero-shot classifier prediction: "Link the head to the beak" (Elhoseiny et al., 2017)."""

from dataclasses import dataclass

import numpy as np
import torch

from zslengine.core.files import Arrays
from zslengine.core.progress import Progress
from zslengine.methods.common.bilinear import LeastSquares
from zslengine.methods.pzsc import alternating, convex
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.task import Task


@dataclass(frozen=True)
class PartClassifiers:
    """The weights that link term i to part p are `strength[p, i] * wx[p] @ wt[:, i]`."""

    text: np.ndarray  # (classes, terms) TF-IDF
    unseen: np.ndarray  # (classes,) flags
    wx: np.ndarray  # (parts, part width, seen classes)
    strength: np.ndarray  # (parts, terms)
    wt: np.ndarray | None = None  # (seen classes, terms); the convex solver's is the seen classes' TF-IDF

    @property
    def weights(self) -> Arrays:
        return {"wx": self.wx, "strength": self.strength} | ({} if self.wt is None else {"wt": self.wt})

    @property
    def _wt(self) -> np.ndarray:
        return self.text[~self.unseen] if self.wt is None else self.wt

    def term_weights(self) -> np.ndarray:
        """(parts, part width, terms): the product of Wx transposed and Wt, for each part."""
        return self.wx @ self._wt * self.strength[:, None, :]

    def part_scores(self, features: np.ndarray) -> np.ndarray:
        """(parts, photos, classes): what each part says alone."""
        return features.swapaxes(0, 1) @ (self.term_weights() @ self.text.T)  # Eq. 2

    def score(self, features: np.ndarray) -> np.ndarray:
        return self.part_scores(features).sum(axis=0)  # Eq. 1

    def connectivity(self) -> np.ndarray:
        """(parts, terms): how strongly each term is tied to each part."""
        return np.linalg.norm(self.term_weights(), axis=1)

    def term_scores(self, features: np.ndarray) -> np.ndarray:
        """(parts, terms) for one photo. Times a class's TF-IDF, this is the ranking of the paper's Figure 7."""
        return np.einsum("pw,pwk->pk", features, self.wx) @ self._wt * self.strength


def fit(task: Task, settings: PzscSettings, *, seed: int, device: torch.device, progress: Progress) -> PartClassifiers:
    """Minimise Eq. 3. Features are (photos, parts, part width)."""
    squares, parts = LeastSquares(task.features, task, settings.variance_weight, device), task.features.shape[1]
    text = torch.as_tensor(task.semantics[~task.unseen]).to(squares.gram)
    if settings.solver == "convex":
        factors = [*convex.solve(squares, text, parts, settings, progress)]
    else:
        wx, wt = alternating.solve(squares, text, parts, settings, seed, progress)
        factors = [wx, text.new_ones(parts, text.shape[1]), wt]
    return PartClassifiers(task.semantics, task.unseen, *(factor.float().cpu().numpy() for factor in factors))
