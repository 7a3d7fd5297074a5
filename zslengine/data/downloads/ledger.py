"""Where each article in a folder came from, and the credit that its licence requires."""

import re
from datetime import date
from pathlib import Path
from urllib.parse import urlencode

from pydantic import BaseModel, TypeAdapter

from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.data.downloads.origins import WIKIPEDIA, WIKIPEDIA_LICENCE

LEDGER_FILE = "sources.json"


class SavedPage(BaseModel):
    title: str
    revision: int
    retrieved: date
    sha256: str  # tells a downloaded text from one that the user has edited
    about_a_group: bool
    about_birds: bool


class Entry(BaseModel):
    asked: str
    chosen_by_user: bool
    saved: SavedPage | None = None
    ambiguous: bool = False


Ledger = dict[str, Entry]  # by file name
_FORMAT = TypeAdapter(Ledger)


def read_ledger(folder: Path) -> Ledger:
    file = folder / LEDGER_FILE
    try:
        return _FORMAT.validate_json(file.read_bytes()) if file.exists() else {}
    except ValueError as error:
        raise UserError(f"{file} is damaged. Move {folder} away and download the articles again.") from error


def write_ledger(folder: Path, ledger: Ledger) -> None:
    write_bytes(folder / LEDGER_FILE, _FORMAT.dump_json(ledger, indent=1))
    lines = [
        "# Credits\n",
        f"These articles are by Wikipedia's contributors, under [CC BY-SA 4.0]({WIKIPEDIA_LICENCE}), "
        "reduced to plain text. Each link leads to the revision used, and from there to its authors.\n",
    ]
    for file, entry in sorted(ledger.items()):
        if page := entry.saved:
            link = f"{WIKIPEDIA}/w/index.php?{urlencode({'title': page.title, 'oldid': page.revision})}"
            title = re.sub(r"[\\\[\]<>*_`]", r"\\\g<0>", page.title)
            lines.append(f"- `{file}`: [{title}]({link}), retrieved {page.retrieved}")
    write_bytes(folder / "CREDITS.md", "\n".join([*lines, ""]).encode())
