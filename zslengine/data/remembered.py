"""Which of the remembered folders belongs to which data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from zslengine.core.errors import UserError
from zslengine.core.files import digest_values
from zslengine.core.sources import is_remembered, remember_source, remembered_source, remembered_sources
from zslengine.data.articles import read_articles
from zslengine.data.dataset import OWN, Dataset, species_name


def data_key(name: str, classes: Sequence[str]) -> str:
    """Own data has no name, so its classes tell one set from another. An imported run may give any name."""
    if name != OWN and name.isalnum():
        return name
    # Workspaces have folders under this key, so it must not follow any change to name_key.
    letters = sorted(re.sub(r"\W", "", species_name(own).casefold()) for own in classes)
    return f"{OWN}-{digest_values(letters)[:12]}"


def remember_photos(dataset: Dataset, folder: Path, *, replace: bool = True) -> None:
    """Ready-made features do not displace their data set's photos."""
    key = data_key(dataset.name, dataset.classes)
    if dataset.images and (replace or not is_remembered("data", key)):
        remember_source("data", folder, key)


def remembered_articles(name: str, classes: Sequence[str]) -> Path | None:
    """The folder given for this data, or else any that describes all its classes."""
    if is_remembered("articles", key := data_key(name, classes)):
        return remembered_source("articles", key)
    for folder in remembered_sources("articles"):
        with suppress(UserError, OSError):
            read_articles(folder, classes)
            return folder
    return None
