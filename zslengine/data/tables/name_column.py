"""Decide which column names the classes. Where the names are numbers, a row's number can pass for one."""

import re
from pathlib import Path

from zslengine.core.errors import UserError
from zslengine.data.checks.findings import Findings
from zslengine.data.class_names import ClassNames, spelling
from zslengine.data.tables.numerals import read_numeral
from zslengine.data.tables.sheets import Row, column_name

_NAME_HEADING = re.compile(
    r"(class|label|species|category|target)[ .-]?(id|idx|index|name|no|number)?|classes|labels|name"
)
_ROW_NUMBER = re.compile(r"\d+(\.0)?")
_FEWEST_TO_TELL = 3  # with fewer classes, any column of 0 and 1 would name them all


def is_name_heading(cell: str) -> bool:
    return bool(_NAME_HEADING.fullmatch(spelling(cell)))


def titled(column: int, heading: str) -> str:
    return column_name(column) + (f" ({heading[:40]!r})" if heading else "")


def with_names_first(file: Path, rows: list[Row], known: ClassNames, findings: Findings) -> list[Row]:
    """`known` are the classes that have photos. pandas and R put each row's number before its name."""
    if (at := _numbers_before_words(rows, known)) is None:
        at = _numbers_before_numbers(file, rows, known)
    if at is not None:
        findings.note("table", f"The numbers before the names in {file.name} ({column_name(at)}) are left out")
        rows = [
            Row(row.number, [""] * (at + 1) + row.cells[at + 1 :]) if any(row.cells[at + 1 :]) else row for row in rows
        ]
    _check_names_come_first(file, rows, known)
    return rows


def _numbers_before_words(rows: list[Row], known: ClassNames) -> int | None:
    """Or before numbers that the header calls the class."""
    numbered = [
        row
        for row in rows
        if len(cells := row.filled) > 2 and _ROW_NUMBER.fullmatch(cells[0]) and known.meant_by(cells[1])
    ]
    if not numbered:
        return None
    at = numbered[0].start
    above = (row.cells[at : at + 2] for row in rows if row.number < numbered[0].number)
    is_headed = [False, True] in (list(map(is_name_heading, pair)) for pair in above)
    in_words = sum(not read_numeral(row.filled[1]) for row in numbered)
    return at if is_headed or in_words > sum(bool(known.meant_by(row.filled[0])) for row in rows) else None


def _numbers_before_numbers(file: Path, rows: list[Row], known: ClassNames) -> int | None:
    """A later column that names each class once is a rival to the first, unless the header or the values settle it."""
    numbered = [row for row in rows if _ROW_NUMBER.fullmatch(row.filled[0]) and len(row.filled) > 2]
    if len(known) < _FEWEST_TO_TELL or not numbered:
        return None
    first = numbered[-1].start
    body = [row for row in numbered if row.start == first]
    header = next((row for row in reversed(rows) if row.number < body[0].number), Row(0, []))
    if is_name_heading(header.cell(first)):
        return None
    later = [at for at in range(first + 1, len(body[-1].cells)) if read_numeral(body[-1].cells[at])]
    rival = next((at for at in later if _names_each_once([row.cell(at) for row in body], known)), None)
    if rival is None:
        return None
    agree = all(known.meant_by(row.cell(first)) == known.meant_by(row.cell(rival)) for row in body)
    if rival == first + 1 and (agree or not _names_each_once([row.cell(first) for row in body], known)):
        return first
    if agree:
        return None
    raise UserError(
        f"In {file.name}, either {titled(first, header.cell(first))} or {titled(rival, header.cell(rival))} could name "
        "the classes. Put the one that does first, under the heading 'class', and delete any row numbers."
    )


def _names_each_once(cells: list[str], known: ClassNames) -> bool:
    spare = len(cells) - len(known)
    named: set[str] = set()
    for cell in cells:
        if not (meant := known.meant_by(cell)):
            spare -= 1
        if spare < 0 or named.intersection(meant):
            return False
        named.update(meant)
    return len(named) == len(known)


def _check_names_come_first(file: Path, rows: list[Row], known: ClassNames) -> None:
    if not known or sum(bool(known.meant_by(row.filled[0])) for row in rows) > 1:
        return
    later = {cell for row in rows for cell in row.filled[1:]}
    names = {cell for cell in later if not read_numeral(cell) and known.meant_by(cell)}
    holders = [row for row in rows if names.intersection(row.filled[1:])]
    if len(holders) > 1:
        raise UserError(f"{file.name} has its class names in a later column. Move that column to the front.")
    if len(names) > 1:
        raise UserError(f"{file.name}, row {holders[0].number}: the classes are columns. Give each class a row.")
    if sum(bool(read_numeral(row.filled[0])) and not known.meant_by(row.filled[0]) for row in rows) > len(rows) / 2:
        raise UserError(f"{file.name} has no column of class names. Start each row with its class's name.")
