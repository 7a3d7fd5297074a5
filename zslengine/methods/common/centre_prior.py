"""Where a class's photos should lie, judged by its description: kernel ridge, read as a Gaussian process."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class CentrePrior:
    mean: np.ndarray  # (unseen classes, width)
    covariance: np.ndarray  # (unseen classes, unseen classes): classes described alike are misplaced alike

    def given(self, means: np.ndarray, sizes: np.ndarray, trust: float) -> np.ndarray:
        """The centres once each class has `sizes` photos at `means`. A description counts as `trust` photos."""
        noise = np.diag(trust * self.covariance.diagonal().mean() / sizes)
        shift = self.covariance @ np.linalg.solve(self.covariance + noise, means - self.mean)
        return (self.mean + shift).astype(np.float32)

    def rematch(self, means: np.ndarray) -> np.ndarray:
        """The cluster for each class. Pairs change places for as long as that makes the whole set likelier."""
        precision = np.linalg.inv(self.covariance)
        gram, pull = means @ means.T, means @ (precision @ self.mean).T
        order = np.arange(len(means))
        for _ in range(len(order) ** 2):
            placed = gram[np.ix_(order, order)]
            cost = placed @ precision - pull[order]  # (the cluster now at a class, another class)
            change = _between(precision) * _between(placed) - 2 * _between(cost)
            first, second = np.unravel_index(change.argmin(), change.shape)
            if change[first, second] > -1e-6:
                break
            order[[first, second]] = order[[second, first]]
        return order


def _between(matrix: np.ndarray) -> np.ndarray:
    """For each pair, its two diagonal entries less its two crossed ones."""
    return matrix.diagonal()[:, None] + matrix.diagonal() - matrix - matrix.T


class CentreRidge:
    def __init__(self, seen_kernel: np.ndarray, seen_centres: np.ndarray, ridge: float) -> None:
        self._ridge, self._centres = ridge, seen_centres
        self._inverse = np.linalg.inv(seen_kernel.astype(float) + ridge * np.eye(len(seen_kernel)))

    def predict(self, similarity: np.ndarray) -> np.ndarray:
        """`similarity` is the kernel between new descriptions and the seen classes'."""
        return (similarity @ self._inverse @ self._centres).astype(np.float32)

    def left_out(self) -> np.ndarray:
        """Each seen class's centre as the other classes predict it."""
        return (self._centres - self._inverse @ self._centres / self._inverse.diagonal()[:, None]).astype(np.float32)

    def prior(self, similarity: np.ndarray, unseen_kernel: np.ndarray) -> CentrePrior:
        explained = similarity @ self._inverse @ similarity.T
        return CentrePrior(self.predict(similarity), unseen_kernel + self._ridge * np.eye(len(similarity)) - explained)
