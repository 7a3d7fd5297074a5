"""Find a run's photos on disk."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from zslengine.analysis.embeddings.pairs import join
from zslengine.core.errors import UserError
from zslengine.core.sources import LAST_GIVEN, is_remembered, remembered_source
from zslengine.data.dataset import OWN, Dataset, data_title
from zslengine.data.remembered import data_key
from zslengine.data.splits import Split
from zslengine.jobs.request import Request
from zslengine.jobs.state import read_job
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split

PHOTOS_COMPARED = 8


def request_of(run: RunFolder) -> Request | None:
    """What was asked for, where the run was trained in this workspace."""
    with suppress(UserError):
        if job := read_job(run):
            return job.request
    return None


def photos_folder(run: RunFolder) -> Path | None:
    """Its data set's remembered folder. Own data is first looked for where the run was trained from."""
    if run.manifest.dataset != OWN:
        return remembered_source("data", data_key(run.manifest.dataset, []))
    if (request := request_of(run)) and request.data and request.data.is_dir():
        return request.data
    key = data_key(OWN, read_split(run).classes)
    return remembered_source("data", key if is_remembered("data", key) else LAST_GIVEN)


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
