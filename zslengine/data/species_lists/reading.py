"""From a file, an upload or pasted text to the rows of a list, within the limits."""

import csv
import io
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.species_lists.layouts import (
    HEADING_WITHIN,
    heading_row,
    is_name_heading,
    is_sample_sizes,
    read_entries,
)
from zslengine.data.species_lists.selection import LeftOut, SpeciesList, select_species
from zslengine.data.species_lists.taxa import Reason
from zslengine.data.species_lists.typed import split_line
from zslengine.data.tables.sheets import Row, Sheet, read_sheet
from zslengine.data.text_files import MAX_MEGABYTES, read_text

MAX_TABLE_ROWS = 500_000  # a keen birder's sightings
MAX_TYPED_LINES = 50_000  # there are about 11,000 species and 20,000 subspecies
_PASTED = "The list"


def read_species_list(file: Path) -> SpeciesList:
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{file.name} is a kind of workbook that cannot be read. Save it as .xlsx or CSV.")
    if file.suffix.lower() != ".xlsx":
        return _species(_rows(read_text(file), file.name), file.name)
    sheet = _first_sheet_of_names(file)
    found = _species(sheet.rows, file.name)
    unread = [LeftOut(title, Reason.OTHER_SHEET, 0) for title in sheet.other_sheets]
    return found._replace(left_out=found.left_out + unread)


def read_uploaded_list(content: bytes, name: str) -> SpeciesList:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / ("list" + "".join(re.findall(r"\.[A-Za-z]{1,7}$", name)))
        file.write_bytes(content)
        try:
            return read_species_list(file)
        except UserError as error:
            message = str(error).replace(str(file), file.name)
            raise UserError(message.replace(file.name, name, 1)) from error


def parse_species_list(text: str) -> SpeciesList:
    """Pasted text may also be one line of names with commas between them."""
    if len(text) > MAX_MEGABYTES * 10**6:
        raise UserError(f"{_PASTED} is over the limit of {MAX_MEGABYTES} MB. Keep only its columns of names.")
    rows = _rows(text.removeprefix("\ufeff"), _PASTED)
    if len(rows) == 1 and not heading_row(rows):
        with suppress(UserError):
            return _species(rows, _PASTED)
        rows = [Row(rows[0].number, [cell]) for cell in rows[0].filled]
    return _species(rows, _PASTED)


def _species(rows: Sequence[Row], source: str) -> SpeciesList:
    found = select_species(read_entries(rows, source))
    if not found.species:
        entries = f" ({some(found.left_out, 2)})" if found.left_out else ""
        raise UserError(f"{source} names no species{entries}. Put a common or scientific name on each line.")
    return found


def _first_sheet_of_names(file: Path) -> Sheet:
    """AviList's later sheets explain the columns, and so hold the same headings."""
    is_found = False

    def is_first_heading(cell: str) -> bool:
        nonlocal is_found
        if is_found:
            return False
        is_found = is_name_heading(cell)
        return is_found

    return read_sheet(file, is_first_heading)


def _rows(text: str, source: str) -> list[Row]:
    text = re.sub(r'^"?sep=."?[,;\t]*(?=[\r\n])', "", text, flags=re.IGNORECASE)  # Excel's hint
    delimiter = _delimiter(text)
    limit, unit = (MAX_TABLE_ROWS, "rows") if delimiter else (MAX_TYPED_LINES, "lines")
    if max(text.count("\n"), text.count("\r")) > limit:
        raise UserError(f"{source} is over the limit of {limit:,} {unit}. Keep one for each species.")
    if delimiter:
        return list(_delimited(text, delimiter, source))
    rows = (Row(number, _trimmed(split_line(line))) for number, line in enumerate(text.splitlines(), start=1))
    return [row for row in rows if any(row.cells)]


def _delimiter(text: str) -> str | None:
    """The one that shows the most headings. Other tables are told by their numbers, which a list may lack."""
    widths: dict[str, int] = {}
    for delimiter in "\t;|,":
        rows: list[Row] = []
        with suppress(UserError):
            rows.extend(islice(_delimited(text[:100_000], delimiter, ""), HEADING_WITHIN))
        heading = next(filter(is_sample_sizes, rows), None) or heading_row(rows)
        if heading and len(heading.filled) > 1:
            widths[delimiter] = len(heading.filled)
    return max(widths, key=widths.__getitem__, default=None)


def _delimited(text: str, delimiter: str, source: str) -> Iterator[Row]:
    # Strictness keeps an unclosed quotation mark from swallowing the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in map(_trimmed, reader):
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{source}, row {line}: a quotation mark is out of place or never closed. "
            "Correct it, or save the table as CSV again."
        ) from error


def _trimmed(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]
