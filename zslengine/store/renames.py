"""What renamed runs are called now, so that a link to one still opens it."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from zslengine.core.files import write_json
from zslengine.core.workspace import workspace
from zslengine.store.catalogue import names_lock


def present_names() -> dict[str, str]:
    """By former name."""
    with suppress(OSError, ValueError):  # without the record a link only fails to follow
        return TypeAdapter(dict[str, str]).validate_json(_record().read_bytes())
    return {}


def record_rename(old: str, new: str) -> None:
    with names_lock():
        names = {former: new if present == old else present for former, present in present_names().items()}
        write_json(_record(), {former: present for former, present in (names | {old: new}).items() if former != new})


def forget_names(deleted: Collection[str]) -> None:
    """Another run may take these names, and no old link should lead to it."""
    with names_lock():
        names = present_names()
        kept = {former: present for former, present in names.items() if present not in deleted}
        if kept != names:
            write_json(_record(), kept)


def _record() -> Path:
    return workspace() / "renames.json"
