"""The cells of a CSV, TSV or Excel file, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from zslengine.core.errors import UserError, first_line, some
from zslengine.data.tables.numerals import read_numeral
from zslengine.data.text_files import read_text

MAX_CELLS = 2_000_000
MAX_UNPACKED_MEGABYTES = 100
# The comma comes last: a table with semicolons or tabs may well have commas in its numbers.
_DELIMITERS = "\t;|,"
_Book = dict[str, dict[int, tuple[Any, ...]]]


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def start(self) -> int:
        return next(column for column, cell in enumerate(self.cells) if cell)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    rows: list[Row]  # those that hold something
    delimiter: str | None  # None for a workbook
    other_sheets: Sequence[str] = ()


def read_sheet(file: Path, is_wanted: Callable[[str], object]) -> Sheet:
    """Of several sheets, the one that is named as the file is read, or else the only one with a wanted cell."""
    sheet = _workbook(file, is_wanted) if is_workbook(file) else _delimited(file)
    return sheet._replace(rows=[row for row in sheet.rows if any(row.cells)])


def is_workbook(file: Path) -> bool:
    """Renaming a workbook to .csv does not make it one."""
    return file.suffix.lower() == ".xlsx" or zipfile.is_zipfile(file)


def column_name(column: int) -> str:
    """A for 0, as in a spreadsheet."""
    letters = ""
    while column >= 0:
        column, letters = column // 26 - 1, chr(ord("A") + column % 26) + letters
    return f"column {letters}"


def _delimited(file: Path) -> Sheet:
    text = read_text(file)
    if max(map(text.count, _DELIMITERS + "\n\r")) > MAX_CELLS:
        raise _too_many_cells(file)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        split_rows = {mark: _rows_with_numbers(mark, text) for mark in _DELIMITERS}
        if not any(split_rows.values()):  # a table of categories alone
            split_rows = {mark: sum(mark in line for line in text.splitlines()) for mark in _DELIMITERS}
        delimiter = next(mark for mark in _DELIMITERS if 2 * split_rows[mark] >= max(split_rows.values()))
    rows: list[Row] = []
    line = 1
    try:
        reader = _reader(text, delimiter)
        for cells in reader:
            swallowed = (cell for cell in cells if "\n" in cell or "\r" in cell)
            if any(re.search(re.escape(delimiter) + r'[-"]?\d', cell) for cell in swallowed):
                raise csv.Error("a quotation mark is never closed")
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise UserError(f"{file.name}, row {line}: {error}. Correct it, or save the table as CSV again.") from error
    return Sheet(rows, delimiter)


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _rows_with_numbers(delimiter: str, text: str) -> int:
    try:
        rows = islice(filter(any, _reader(text, delimiter)), 200)
        return sum(any(map(read_numeral, [cell for cell in cells if cell.strip()][1:])) for cells in rows)
    except csv.Error:
        return text.count("\n") if delimiter in text else 0


def _workbook(file: Path, is_wanted: Callable[[str], object]) -> Sheet:
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
            raise UserError(
                f"{file.name} is over the limit of {MAX_UNPACKED_MEGABYTES} MB unpacked. "
                "Keep the table alone, and save it as CSV."
            )
        written = _worksheets(file, computed=False)
        title = _chosen_sheet(file, written, is_wanted)
        has_formulas = any(_is_formula(value) for row in written[title].values() for value in row)
        values = _worksheets(file, computed=True).get(title, {}) if has_formulas else written[title]
    except UserError:
        raise
    except Exception as error:  # the zip, XML and workbook layers each have exception types of their own
        raise UserError(
            f"{file.name} cannot be read as a workbook ({first_line(error)}). Save it again, with no password."
        ) from error
    for number, row in written[title].items():
        for column, value in enumerate(row):
            if _is_formula(value) and (number not in values or values[number][column] is None):
                raise UserError(
                    f"{file.name}, row {number}, {column_name(column)}: the formula has no stored value. "
                    "Open the file in a spreadsheet program and save it, or paste the values."
                )
    rows = [Row(number, _texts(row)) for number, row in values.items()]
    return Sheet(rows, None, [other for other in written if other != title])


def _worksheets(file: Path, *, computed: bool) -> _Book:
    """The rows that hold something, by number, of each visible sheet that has any."""
    import openpyxl  # takes a moment, and most tables are CSV

    sheets: _Book = {}
    cells = 0
    with file.open("rb") as content, warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
        book: Any = openpyxl.load_workbook(content, read_only=True, data_only=computed, keep_links=False)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
            for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
                if (cells := cells + max(len(row), 1)) > MAX_CELLS:
                    raise _too_many_cells(file)
                if any(value is not None for value in row):
                    sheets.setdefault(sheet.title, {})[number] = row
    return sheets


def _chosen_sheet(file: Path, book: _Book, is_wanted: Callable[[str], object]) -> str:
    if not book:
        raise UserError(f"{file.name} is empty. Give each class a row.")
    named = [title for title in book if title.strip().casefold() == file.stem.casefold()]
    chosen = named or list(book)
    if len(chosen) > 1:
        cells = {title: {_text(value) for row in book[title].values() for value in row} - {""} for title in chosen}
        chosen = [title for title in chosen if any(map(is_wanted, cells[title]))] or chosen
    if len(chosen) > 1:
        raise UserError(f"{file.name} has several sheets: {some(chosen)}. Name the one to read '{file.stem}'.")
    return chosen[0]


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else type(value).__name__.endswith("Formula")


def _texts(row: tuple[Any, ...]) -> list[str]:
    """After the name, a fourth decimal keeps a stored 1.234 from looking like a typed thousand."""
    name = next(at for at, value in enumerate(row) if value is not None)
    return [
        re.sub(r"\.\d{3}$", r"\g<0>0", _text(value)) if at > name and isinstance(value, float) else _text(value)
        for at, value in enumerate(row)
    ]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _too_many_cells(file: Path) -> UserError:
    return UserError(f"{file.name} is over the limit of {MAX_CELLS:,} cells. Keep fewer attributes or classes.")
