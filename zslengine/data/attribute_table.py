"""Read a table with a row a class, its name first, as people save it."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zslengine.core.errors import UserError
from zslengine.data.class_names import ClassNames, spelling, tidy
from zslengine.data.findings import Findings
from zslengine.data.numerals import Numeral, read_numeral
from zslengine.data.sheets import Row, cell_name, read_sheet

LARGEST = 1e12  # squares of such values still add up within 32-bit floats
_NAME_HEADINGS = {"class", "classes", "class name", "classname", "name", "label", "species", "category"}


class ClassRow(NamedTuple):
    number: int
    name: str
    values: np.ndarray


def read_attribute_table(file: Path, known: ClassNames, findings: Findings) -> list[ClassRow]:
    """`known` are the classes that have photos. A cell that is refused is NaN."""
    rows, delimiter = read_sheet(file)
    header, body = _header_and_body(file, rows, known)
    kept = {row.number for row in body} | {header.number if header else 0}
    skipped = [f"row {row.number} ({row.filled[0][:40]!r})" for row in rows if row.number not in kept]
    findings.note("table", f"Rows of {file.name} that describe no class are skipped", skipped)

    first = min(_start(row) for row in body)
    counts = Counter(column for row in body for column, cell in enumerate(row.cells) if cell and column > first)
    headed = {column for column, cell in enumerate(header.cells if header else []) if cell and column > first}
    # A stray value to the right is one row's fault, and not a blank in every other row.
    last = max(headed | {column for column, count in counts.items() if 2 * count >= len(body)}, default=first)
    if header and delimiter == ",":  # where decimal commas would pass for further columns
        last = min(last, len(header.cells) - 1)
    columns = sorted(column for column in headed | set(counts) if column <= last)
    if not columns:
        raise _no_table(file)
    findings.refuse(
        "table",
        f"Rows of {file.name} have more cells than the table has columns",
        "Delete the extra cells. If they come from decimal commas, separate the columns with semicolons.",
        [f"row {row.number}" for row in body if any(row.cells[last + 1 :])],
    )
    body = [Row(row.number, row.cells + [""] * (last + 1 - len(row.cells))) for row in body]
    nameless = [f"row {row.number}" for row in body if not tidy(row.cells[first])]
    findings.refuse("table", f"Rows of {file.name} have no class name", "Name or delete them.", nameless)
    values = _values(file, body, columns, delimiter, findings)
    named = (ClassRow(row.number, tidy(row.cells[first]), line) for row, line in zip(body, values, strict=True))
    return [row for row in named if row.name]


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
    if not any(known.meant_by(row.filled[0]) for row in body):
        if header and any(map(known.meant_by, header.filled)):
            raise UserError(f"{file.name}, row {header.number}: the classes are columns. Give each class a row.")
        if any(known.meant_by(cell) and not read_numeral(cell) for cell in body[0].filled[1:]):
            raise UserError(
                f"{file.name}, row {body[0].number}: the class's name is not in the first column. "
                "Delete the columns before it."
            )
    return header, body


def _describes_a_class(row: Row, width: int, known: ClassNames) -> bool:
    name, *cells = row.filled
    numbers = [numeral.value for cell in cells if (numeral := read_numeral(cell))]
    counts_columns = any(_counts_from(start, row.filled) or _counts_from(start, cells) for start in (0, 1))
    if spelling(name) in _NAME_HEADINGS:
        return bool(known.meant_by(name) and numbers)
    if _start(row) and _counts_from(0, row.filled):  # pandas numbers the columns, and leaves the corner blank
        return False
    return bool(known.meant_by(name)) or (2 * len(numbers) >= width and not counts_columns)


def _counts_from(start: int, cells: list[str]) -> bool:
    return len(cells) > 2 and all(cell == str(number) for number, cell in enumerate(cells, start))


def _start(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell)


def _values(file: Path, body: list[Row], columns: list[int], delimiter: str | None, findings: Findings) -> np.ndarray:
    texts = np.array([[row.cells[column] for column in columns] for row in body], dtype=object)
    numerals = {text: read_numeral(text) for text in set(texts.flat)}
    read = {text: numeral for text, numeral in numerals.items() if numeral}

    def among(faulty: set[str]) -> np.ndarray:
        return np.vectorize(faulty.__contains__, otypes=[bool])(texts) if faulty else np.zeros(texts.shape, bool)

    def refuse(flags: np.ndarray, cause: str, remedy: str) -> None:
        places = [
            cell_name(body[row].number, columns[at]) + (f" ({texts[row, at][:40]!r})" if texts[row, at] else "")
            for row, at in np.argwhere(flags)
        ]
        findings.refuse("table", f"Cells of {file.name} {cause}", remedy, places)

    refuse(among({""} & set(numerals)), "are blank", "Fill them in, with 0 where a class lacks the attribute.")
    refuse(among(set(numerals) - set(read) - {""}), "are not numbers", "Write numbers, or delete the column.")
    refuse(
        among(_ambiguous(read, delimiter)),
        "could be decimals or thousands",
        "Write thousands with no separator (1234), or give decimals a fourth place (1.2340).",
    )
    huge = {text for text, numeral in read.items() if abs(numeral.value) > LARGEST}
    refuse(among(huge), f"are over the limit of {LARGEST:g}", "Scale the column down.")
    if percents := {text for text, numeral in read.items() if numeral.percent}:
        bare = {text for text, numeral in read.items() if numeral.value and not numeral.percent}
        refuse(among(bare) & among(percents).any(axis=0), "lack the % of their column", "Write them all alike.")
    return np.vectorize(lambda text: read[text].value if text in read else np.nan, otypes=[float])(texts)


def _ambiguous(numerals: dict[str, Numeral], delimiter: str | None) -> set[str]:
    """Cells such as 1,234 are decimals only where the rest of the table has that decimal mark and no other."""
    marks = {numeral.mark for numeral in numerals.values() if numeral.mark and not numeral.doubtful}
    if not marks and delimiter != ";":  # semicolons come from countries that write 1.234 for a thousand and more
        marks = {"."}
    return {text for text, numeral in numerals.items() if numeral.doubtful and marks != {numeral.mark}}


def _no_table(file: Path) -> UserError:
    return UserError(
        f"{file.name} has no row with a class's name and then numbers. "
        "Give each class such a row, with commas, semicolons or tabs between the cells."
    )
