"""Which photos of a folder probably show the same species."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

NEIGHBOURS = 10
STEPS = 2
# Above 1, since many weak links would add up to a blur.
SHARPNESS = 2
COSINES_AT_ONCE = 2**23


@dataclass(frozen=True)
class Links:
    rows: np.ndarray  # (photos, neighbours)
    strengths: np.ndarray  # (photos, neighbours) from the probability that the two are one species

    @property
    def support(self) -> np.ndarray:
        """(photos,) from 0 for a photo on its own towards 1 for one with many of its kind."""
        total = self.strengths.sum(axis=1)
        return total / (1 + total)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each photo's row, averaged with those of its kind."""
        count = len(self.rows)
        weights = np.column_stack([np.ones(count, np.float32), self.strengths])
        weights /= weights.sum(axis=1, keepdims=True)
        columns = np.column_stack([np.arange(count), self.rows])
        starts = np.arange(count + 1) * columns.shape[1]
        step = sparse.csr_array((weights.ravel(), columns.ravel(), starts), shape=(count, count))
        for _ in range(STEPS):
            values = step @ values
        return values


def pair_features(appearance: np.ndarray, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each photo's nearest others (photos, neighbours), and what is known of each pair (photos, neighbours, 5)."""
    count = len(appearance)
    neighbours = max(min(NEIGHBOURS, count - 1), 0)
    rows, features = np.zeros((count, neighbours), np.int32), np.ones((count, neighbours, 5), np.float32)
    if not neighbours:
        return rows, features
    for chunk in np.array_split(np.arange(count), 1 + count * count // COSINES_AT_ONCE):
        cosines = appearance[chunk] @ appearance.T
        cosines[np.arange(len(chunk)), chunk] = -np.inf
        rows[chunk] = np.argpartition(-cosines, neighbours - 1, axis=1)[:, :neighbours]
        features[chunk, :, 0] = np.take_along_axis(cosines, rows[chunk], axis=1)
        features[chunk, :, 1] = np.einsum("pw,pnw->pn", images[chunk], images[rows[chunk]])
    # A pair is less likely one species if either photo has a much nearer neighbour.
    nearest = features[..., 0].max(axis=1)
    features[..., 2], features[..., 3] = nearest[:, None], nearest[rows]
    return rows, features


def link(appearance: np.ndarray, images: np.ndarray, weights: Sequence[float]) -> Links:
    rows, features = pair_features(appearance, images)
    return Links(rows, expit(features @ np.array(weights, np.float32)) ** SHARPNESS)
