"""Two-dimensional maps of the embedding space. Photos are laid out once; centres are then placed among them."""

import warnings
from contextlib import suppress

import numpy as np
from safetensors import SafetensorError
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from zslengine.core.files import digest_arrays, read_arrays, write_arrays
from zslengine.core.workspace import workspace

# Raise this whenever a projection's settings change.
CACHE_FORMAT = 1
ANCHORS = 30
ANCHOR_TEMPERATURE = 0.02


def lay_out(projection: str, photos: np.ndarray) -> np.ndarray:
    """(photos, 2) for unit-length features. Runs on the same features share one map, which is computed once."""
    entry = workspace() / "cache" / "layouts" / f"{projection}-{CACHE_FORMAT}-{digest_arrays(photos)[:32]}.safetensors"
    with suppress(OSError, SafetensorError):
        return read_arrays(entry)["layout"]
    layout = _fit(projection, photos)
    write_arrays(entry, {"layout": layout})
    return layout


def _fit(projection: str, photos: np.ndarray, seed: int = 0) -> np.ndarray:
    if projection == "tsne":
        return TSNE(perplexity=min(30, (len(photos) - 1) / 3), random_state=seed).fit_transform(photos)
    # UMAP warns about optional extras, and changes the thread count of the whole process, PyTorch's included.
    with warnings.catch_warnings(action="ignore"), threadpool_limits():
        import umap  # this compiles for many seconds, so only a job that needs it pays

        start = PCA(2, random_state=seed).fit_transform(photos)
        mapper = umap.UMAP(n_neighbors=min(15, len(photos) - 1), min_dist=0.5, init=start, random_state=seed)
        return np.asarray(mapper.fit_transform(photos))


def place(centres: np.ndarray, photos: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """Put each centre at the mean position of its nearest photos, the nearer counting more."""
    cosines = centres @ photos.T
    nearest = np.argsort(-cosines, axis=1)[:, :ANCHORS]
    weights = softmax(np.take_along_axis(cosines, nearest, axis=1) / ANCHOR_TEMPERATURE, axis=1)
    return np.einsum("ca,cad->cd", weights, layout[nearest])


def visual_centres(photos: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One unit-length mean for each label present, in the labels' order."""
    return normalize(np.array([photos[labels == label].mean(axis=0) for label in np.unique(labels)]))
