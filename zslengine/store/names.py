"""Names of runs and sweeps. A name is a folder's, so it must be safe and distinct on every file system."""

import re
import unicodedata

from zslengine.core.errors import UserError

LONGEST_NAME = 64
_MOST_BYTES = 255
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


def check_name(name: str, kind: str = "run", longest: int = LONGEST_NAME) -> None:
    is_plain = re.fullmatch(r"[^\W_](?:[\w.-]*[^\W_])?", name)
    if not is_plain or len(name) > longest or len(name.encode()) > _MOST_BYTES:
        raise UserError(
            f"{name[:80]!r} cannot name a {kind}. Use up to {longest} letters, digits, dots, dashes and underscores, "
            "with a letter or digit at each end."
        )
    if is_device(name):
        raise UserError(f"{name!r} cannot name a {kind}, since Windows keeps it for a device. Choose another name.")


def is_device(name: str) -> bool:
    """Whatever follows the first dot, Windows opens a device under these names."""
    return bool(_DEVICE.fullmatch(folded(name).partition(".")[0]))


def folded(name: str) -> str:
    """Equal for names that macOS or Windows would take for the same folder."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).upper().casefold())
