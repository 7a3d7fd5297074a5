"""Where the photos and articles of a run are."""

from pathlib import Path

from widgets.common.access import is_visitor
from widgets.common.folders import dataset_in
from zslengine.analysis.photo_files import photo_rows, request_of, trained_from
from zslengine.core.sources import remembered_source
from zslengine.data.dataset import OWN
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_split


def data_folder_of(run: RunFolder) -> Path | None:
    """A visitor sees only the folder that the owner has pointed the app at."""
    return (None if is_visitor() else trained_from(run)) or remembered_source("data")


def articles_folder_of(run: RunFolder) -> Path | None:
    """Own classes may be named like others', so the app's articles folder serves them only if it trained the run."""
    remembered = remembered_source("articles")
    if run.manifest.dataset != OWN:
        return remembered
    if (request := request_of(run)) and request.articles:
        return request.articles if not is_visitor() or request.articles == remembered else None
    if (folder := data_folder_of(run)) is None:
        return None
    dataset = dataset_in(folder)
    photo_rows(read_split(run), dataset)  # refuses any other data
    return dataset.articles
