"""A pack that is sure to be accepted, since it has been through the importer's checks."""

import io

from zslengine.core.errors import UserError
from zslengine.manage.packs.importing import REMEDY, check_pack
from zslengine.manage.packs.validation import has_control_characters
from zslengine.manage.packs.writing import write_pack
from zslengine.store.run import RunFolder


def check_names(runs: list[RunFolder]) -> None:
    """The one refusal that a sound run can meet, and quick enough for a page to ask before it offers the pack."""
    for run in runs:
        split = run.read_json("split")
        if name := next(filter(has_control_characters, [*split["classes"], *split["paths"]]), None):
            raise UserError(
                f"{run.name} cannot be packed, since the name {name[:80]!r} has a control character. "
                "Rename that class or photo, and train again."
            )


def packed_bytes(runs: list[RunFolder]) -> bytes:
    check_names(runs)
    write_pack(runs, file := io.BytesIO())
    try:
        check_pack(file)
    except UserError as error:
        cause = str(error).removesuffix(REMEDY).strip()
        raise UserError(
            f"{runs[0].name} is not packed, as `zsl import` would refuse it. {cause} Train it again."
        ) from error
    return file.getvalue()
