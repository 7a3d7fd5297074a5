"""The folders that the app was last pointed at, kept in the workspace so that a refresh loses none."""

from pathlib import Path
from typing import Literal

from zslengine.core.files import read_json, write_json
from zslengine.core.workspace import workspace

Source = Literal["data", "articles", "split_lists"]


def remembered_source(source: Source) -> Path | None:
    try:
        return Path(read_json(workspace() / "sources" / f"{source}.json"))
    except (OSError, ValueError, TypeError):
        return None


def remember_source(source: Source, folder: Path | None) -> None:
    write_json(workspace() / "sources" / f"{source}.json", folder and str(folder))
