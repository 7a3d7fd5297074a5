"""A guide for a colleague: its own file, less whatever speaks of this machine."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath, PureWindowsPath
from typing import BinaryIO

from zslengine.core.errors import UserError, some
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.store.guides.catalogue import CUB, open_guide, save_new_guide, stored_name
from zslengine.store.guides.file import from_bytes, to_bytes
from zslengine.store.guides.guide import FieldGuide
from zslengine.store.names import LONGEST_NAME, check_name

MAX_MEGABYTES = 1000
_REMEDY = "Ask for a new one from `zsl guide pack`."


def has_local_model(guide: FieldGuide) -> bool:
    return bool(guide.model) and any(kind(str(guide.model)).anchor for kind in (PurePosixPath, PureWindowsPath))


def pack_guide(guide: FieldGuide) -> bytes:
    """A model in a folder gives way to the default. Corrections stay behind, but not what they taught."""
    model = DEFAULT_IMAGE_TEXT_MODEL if has_local_model(guide) else guide.model
    content = to_bytes(replace(guide, model=model, corrections={}))
    if len(content) > MAX_MEGABYTES * 10**6:
        raise UserError(f"{guide.name} would pack to over the limit of {MAX_MEGABYTES:,} MB. Copy its file instead.")
    return content


def import_guide(file: BinaryIO, name: str | None = None, allowed_models: Collection[str] = ()) -> FieldGuide:
    """All of it or, on any doubt, none. Without a `name`, one that is taken gets a number."""
    if file.seek(0, 2) > MAX_MEGABYTES * 10**6:
        raise UserError(f"The file is over the limit of {MAX_MEGABYTES:,} MB for a guide. {_REMEDY}")
    file.seek(0)
    packed = from_bytes(file.read(), "The file", _REMEDY)
    # Using a guide fetches its model, so a file must not choose one unasked.
    if packed.model not in (None, DEFAULT_IMAGE_TEXT_MODEL, *allowed_models):
        raise UserError(
            f"The guide reads names with {str(packed.model)[:100]!r}, which would be downloaded. "
            "If you trust it, give that name with --allow-model."
        )
    built_in = {None, *(species.built_in for species in open_guide(CUB).species)}
    if unknown := [repr(str(own.built_in)[:80]) for own in packed.species if own.built_in not in built_in]:
        raise UserError(f"The guide takes {some(unknown)} for one of CUB's species. {_REMEDY}")
    guide = FieldGuide(packed.name, model=packed.model).adding(packed.species)
    if len(guide.species) < len(packed.species):
        raise UserError(f"The guide has a species twice. {_REMEDY}")
    return save_new_guide(guide, _free_name(packed.name) if name is None else name)


def _free_name(name: str) -> str:
    check_name(name, "guide")
    numbered = (f"{name[: LONGEST_NAME - len(suffix)]}{suffix}" for suffix in map("-{}".format, count(1)))
    return next(own for own in numbered if not stored_name(own)) if stored_name(name) else name
