"""Find the table in a sheet: its header, the rows that describe classes, and the columns of attributes."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from zslengine.core.errors import UserError
from zslengine.data.checks.findings import Findings
from zslengine.data.class_names import ClassNames, spelling, tidy
from zslengine.data.tables.numerals import read_numeral
from zslengine.data.tables.sheets import Row, Sheet, column_name

_NAME_HEADINGS = {"class", "classes", "class name", "classname", "name", "label", "species", "category"}


class Shape(NamedTuple):
    body: list[Row]  # each has a cell in every column
    name_column: int
    columns: list[int]


def find_shape(file: Path, sheet: Sheet, known: ClassNames, findings: Findings) -> Shape:
    """`known` are the classes that have photos."""
    rows = _without_numbering(file, sheet.rows, known, findings)
    _check_names_come_first(file, rows, known)
    header, body = _header_and_body(file, rows, known)
    kept = {row.number for row in body} | {header.number if header else 0}
    skipped = [f"row {row.number} ({row.filled[0][:40]!r})" for row in rows if row.number not in kept]
    findings.note("table", f"Rows of {file.name} that describe no class are skipped", skipped)

    first = min(_start(row) for row in body)
    headings = {at: cell for at, cell in enumerate(header.cells if header else []) if cell and at > first}
    counts = Counter(at for row in body for at, cell in enumerate(row.cells) if cell and at > first)
    # A stray value to the right is one row's fault, and not a blank in every other row.
    last = max([first, *headings, *(at for at, count in counts.items() if 2 * count >= len(body))])
    if header and sheet.delimiter == ",":  # where decimal commas would pass for further columns
        last = min(last, len(header.cells) - 1)
    findings.refuse(
        "table",
        f"Rows of {file.name} have more cells than the table has columns",
        "Delete the extra cells. If they come from decimal commas, separate the columns with semicolons.",
        [f"row {row.number}" for row in body if any(row.cells[last + 1 :])],
    )
    body = [Row(row.number, row.cells + [""] * (last + 1 - len(row.cells))) for row in body]
    nameless = [f"row {row.number}" for row in body if not tidy(row.cells[first])]
    findings.refuse("table", f"Rows of {file.name} have no class name", "Name or delete them.", nameless)

    columns = sorted(at for at in {*headings, *counts} if at <= last)
    remarks = {at for at in columns if not any(_is_meant_as_number(row.cells[at]) for row in body)}
    if len(remarks) == len(columns):
        raise _no_table(file)
    named = [column_name(at) + (f" ({headings[at][:40]!r})" if at in headings else "") for at in sorted(remarks)]
    findings.note("table", f"Columns of {file.name} that hold no number are left out", named)
    return Shape(body, first, [at for at in columns if at not in remarks])


def _without_numbering(file: Path, rows: list[Row], known: ClassNames, findings: Findings) -> list[Row]:
    """pandas and R put each row's number before its name. If the names are numbers too, only the header tells."""
    numbered = [
        row for row in rows if len(cells := row.filled) > 2 and cells[0].isdecimal() and known.meant_by(cells[1])
    ]
    if not numbered:
        return rows
    at = _start(numbered[0])
    above = (row.cells[at : at + 2] for row in rows if row.number < numbered[0].number)
    is_headed = [False, True] in ([spelling(cell) in _NAME_HEADINGS for cell in pair] for pair in above)
    in_words = sum(not row.filled[1].isdecimal() for row in numbered)
    if not is_headed and in_words <= sum(bool(known.meant_by(row.filled[0])) for row in rows):
        return rows
    findings.note("table", f"The numbers before the names in {file.name} ({column_name(at)}) are left out")
    return [Row(row.number, [""] * (at + 1) + row.cells[at + 1 :]) if any(row.cells[at + 1 :]) else row for row in rows]


def _header_and_body(file: Path, rows: list[Row], known: ClassNames) -> tuple[Row | None, list[Row]]:
    """Titles, remarks and repeated headers are in neither."""
    widths = Counter(len(row.filled) for row in rows if len(row.filled) > 1)
    if not widths:
        raise _no_table(file)
    width = max(widths, key=lambda width: (widths[width] * width, width))
    start = next((at for at, row in enumerate(rows) if _describes_a_class(row, width, known)), None)
    if start is None:
        raise _no_table(file)
    above = [row for row in rows[:start] if 2 * len(row.filled) > width or (width == 2 and _start(row))]
    header = max(reversed(above), key=lambda row: min(len(row.filled), width - 1), default=None)
    body = [
        row
        for row in rows[start:]
        if (len(row.filled) > 1 or known.meant_by(row.filled[0]))
        and not (header and row.filled == header.filled)
        and not (row.filled[0].startswith("#") and not _describes_a_class(row, width, known))
    ]
    if not body:
        raise _no_table(file)
    return header, body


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


def _describes_a_class(row: Row, width: int, known: ClassNames) -> bool:
    name, *cells = row.filled
    numbers = sum(read_numeral(cell) is not None for cell in cells)
    if spelling(name) in _NAME_HEADINGS:
        return bool(known.meant_by(name) and numbers)
    if _start(row) and _counts_from(0, row.filled):  # pandas numbers the columns, and leaves the corner blank
        return False
    counts_columns = any(_counts_from(start, row.filled) or _counts_from(start, cells) for start in (0, 1))
    return bool(known.meant_by(name)) or (2 * numbers >= width and not counts_columns)


def _counts_from(start: int, cells: list[str]) -> bool:
    return len(cells) > 2 and all(cell == str(number) for number, cell in enumerate(cells, start))


def _is_meant_as_number(cell: str) -> bool:
    """Such as "12 kg" and "#DIV/0!", which their writer would want to hear about."""
    return any(letter.isdigit() for letter in cell[:2]) or cell.startswith("#") or read_numeral(cell) is not None


def _start(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell)


def _no_table(file: Path) -> UserError:
    return UserError(
        f"{file.name} has no row with a class's name and then numbers. "
        "Give each class such a row, with commas, semicolons or tabs between the cells."
    )
