"""What the workspace keeps only to save time: its size, and clearing it."""

import math
import os
import shutil
import uuid
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.core.workspace import workspace
from zslengine.jobs.state import all_active_jobs
from zslengine.maps.layout_job import active_layout_job
from zslengine.maps.layouts import layouts_folder

CACHES = {
    "features": "Backbone features of photos",
    "teacher": "Mean Teacher's frozen blocks",
    "layouts": "Extra t-SNE and UMAP layouts",
    "checks": "Photo fingerprints from data checks",
    "guides": "Encoded texts and photos of field guides",
}


def cache_sizes() -> dict[str, int]:
    """In bytes."""
    return {kind: sum(map(folder_size, _folders(kind))) for kind in CACHES}


def clear_caches(kinds: Collection[str]) -> int:
    """Returns the bytes freed."""
    folders = [folder for kind in kinds for folder in _folders(kind)]
    size = sum(map(folder_size, folders))
    if busy := [folder.name for folder, _ in all_active_jobs(lambda job: job.scheduled)]:
        raise UserError(f"The caches may be in use by {some(busy)}. Wait for all jobs, or cancel them.")
    if "layouts" in kinds and active_layout_job():
        raise UserError("A layout is being fitted. Wait for it, or cancel it.")
    # Deleting takes a while. A job that starts meanwhile must not find entries that are about to go.
    for folder in [folder.rename(folder.with_name(f".{uuid.uuid4().hex[:8]}{folder.name}")) for folder in folders]:
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
    return size


def folder_size(folder: Path) -> int:
    """Links are not followed."""
    size = 0
    for parent, _, files in () if folder.is_symlink() else os.walk(folder):
        for file in files:
            with suppress(FileNotFoundError):  # a job's partial file, just renamed
                size += Path(parent, file).lstat().st_size
    return size


def size_in_words(size: int) -> str:
    if size < 10**6:
        return f"{math.ceil(size / 1000)} kB"
    return f"{size / 10**6:.1f} MB" if size < 10**9 else f"{size / 10**9:.1f} GB"


def _folders(kind: str) -> list[Path]:
    if kind == "layouts":
        return [folder for folder in layouts_folder().glob("*") if folder.is_dir()]
    folders = [folder for folder in (workspace() / "cache").glob("*") if folder.is_dir() and folder != layouts_folder()]
    return [folder for folder in folders if _kind_of(folder.name) == kind]


def _kind_of(folder: str) -> str:
    if folder.endswith("guides"):
        return "guides"
    return "checks" if folder.endswith("checks") else "teacher" if "-trunk-" in folder else "features"
