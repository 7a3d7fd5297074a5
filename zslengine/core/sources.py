"""The folders that the app was pointed at, kept in the workspace by data set, so that one never displaces another's."""

from pathlib import Path
from typing import Literal

from zslengine.core.files import read_json, write_json
from zslengine.core.workspace import workspace

Source = Literal["data", "articles", "split_lists"]

BUILT_IN_DATA = "CUB"
LAST_GIVEN = "last"  # the key of the Train form's data folder, whatever that holds


def remembered_source(source: Source, key: str = BUILT_IN_DATA) -> Path | None:
    """Earlier workspaces have one folder of each kind, which serves every data set that has none of its own."""
    return _read(_file(source, key if is_remembered(source, key) else ""))


def is_remembered(source: Source, key: str) -> bool:
    """True too if its field was emptied."""
    return _file(source, key).exists()


def remembered_sources(source: Source) -> list[Path]:
    """Those of every data set, newest first."""
    files = sorted((workspace() / "sources").rglob(f"{source}.json"), key=lambda file: -file.stat().st_mtime)
    return list(dict.fromkeys(filter(None, map(_read, files))))


def remember_source(source: Source, folder: Path | None, key: str = BUILT_IN_DATA) -> None:
    write_json(_file(source, key), folder and str(folder))
    if source == "data" and folder and remembered_source(source, LAST_GIVEN) is None:
        write_json(_file(source, LAST_GIVEN), str(folder))


def _file(source: Source, key: str) -> Path:
    return workspace() / "sources" / key / f"{source}.json"


def _read(file: Path) -> Path | None:
    try:
        return Path(read_json(file))
    except (OSError, ValueError, TypeError):
        return None
