"""The classes that need an article."""

import re
from pathlib import Path

from zslengine.core.errors import UserError
from zslengine.data.class_names import tidy
from zslengine.data.dataset import name_key
from zslengine.data.text_files import Line, read_lines

LONGEST_NAME = 100
_JOINERS = re.compile("[\u200c\u200d]")  # part of the spelling in Persian and Indian scripts
_ID = re.compile(r"\d+[\s,;]+")


def read_class_list(file: Path) -> list[str]:
    """One name a line, each after an id as in classes.txt, or none."""
    tidied = (line._replace(text=tidy(line.text).strip(",; ")) for line in read_lines(file))
    lines = [line for line in tidied if line.text and not line.text.startswith("#")]
    if not lines:
        raise UserError(f"{file} names no class. Put one name on each line.")
    numbered = any(_ID.match(line.text) for line in lines)
    names: dict[str, str] = {}
    for line in lines:
        name = _name(line, numbered)
        if names.setdefault(name_key(name), name) != name:
            raise line.fault(f"this class would share its article's file with {names[name_key(name)]}")
    return list(names.values())


def _name(line: Line, numbered: bool) -> str:
    if numbered and not _ID.match(line.text):
        raise line.fault("expected an id, a space and a name, as on other lines")
    name = _ID.sub("", line.text, count=1) if numbered else line.text
    if len(name) > LONGEST_NAME or not _JOINERS.sub("", name).isprintable() or not any(map(str.isalpha, name)):
        raise line.fault("expected one class name")
    return name.strip('"')
