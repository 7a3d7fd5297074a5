"""Find a run's photos on disk."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from zslengine.analysis.embeddings.pairs import join
from zslengine.core.errors import UserError
from zslengine.data.dataset import Dataset, data_title
from zslengine.data.splits import Split
from zslengine.jobs.request import Request
from zslengine.jobs.state import read_job
from zslengine.store.run import RunFolder

PHOTOS_COMPARED = 8


def request_of(run: RunFolder) -> Request | None:
    """What was asked for, where the run was trained in this workspace."""
    with suppress(UserError):
        if job := read_job(run):
            return job.request
    return None


def trained_from(run: RunFolder) -> Path | None:
    """The folder of own data that a run was trained from, if it is still there."""
    request = request_of(run) if run.manifest.data_id else None
    return request.data if request and request.data and request.data.is_dir() else None


def photo_rows(split: Split, dataset: Dataset) -> np.ndarray:
    """The data's row for each photo of the split, or -1.

    Own data is also compared by content, but on a sample. Ask `Split.shows` before showing any one photo.
    """
    rows = join(split.paths, dataset.paths)
    sample = np.random.default_rng(0).permutation(np.flatnonzero(rows >= 0))[:PHOTOS_COMPARED]
    is_same_kind = dataset.name == split.dataset and dataset.images is not None
    if not (is_same_kind and any(split.shows(row, dataset, rows[row]) for row in sample)):
        raise UserError(
            f"The data folder has none of this run's {data_title(split.dataset)} photos. Give one that has."
        )
    return rows
