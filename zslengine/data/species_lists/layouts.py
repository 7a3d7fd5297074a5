"""From the rows of a list to its entries, whether it is a table with headings, a bar chart or typed lines."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache

from zslengine.core.errors import UserError, some
from zslengine.data.class_names import tidy
from zslengine.data.species_lists.taxa import ListEntry, Reason
from zslengine.data.species_lists.typed import is_binomial, named, typed_entry
from zslengine.data.tables.sheets import Row

HEADING_WITHIN = 30  # rows
# Each role's headings, best first. A "name" column may hold either kind of name.
_HEADINGS = {
    "common": ["primarycomname", "englishnameavilist", "commonname", "comname", "englishname", "english", "common"],
    "scientific": ["scientificname", "sciname", "scientific", "latinname", "latin", "binomial"],
    "name": ["species", "speciesname", "name", "bird", "birdname"],
    "category": ["category", "taxonrank", "rank"],
    "code": ["speciescode"],
    "report_as": ["reportas"],
}
_NAME_ROLES = ("common", "scientific", "name")
Entries = list[tuple[int, ListEntry]]  # each with its row's number


def is_name_heading(cell: str) -> bool:
    return len(cell) < 40 and any(_heading(cell) in _HEADINGS[role] for role in _NAME_ROLES)


def is_sample_sizes(row: Row) -> bool:
    """The last line of a bar chart's heading: a label with a colon, then a number for each week."""
    return len(row.filled) > 4 and row.cells[0].endswith(":") and all(cell[0].isdigit() for cell in row.filled[1:])


def heading_row(rows: Sequence[Row]) -> Row | None:
    """The row that names most columns, since a title above it may read "Species" too."""
    found = [row for row in rows[:HEADING_WITHIN] if any(map(is_name_heading, row.cells))]
    return max(found, key=lambda row: (len(_columns(row)), len(row.filled)), default=None)


def read_entries(rows: Sequence[Row], source: str) -> Entries:
    if sizes := next(filter(is_sample_sizes, rows[:HEADING_WITHIN]), None):
        return [(row.number, named(tidy(html.unescape(row.cells[0])))) for row in rows if row.number > sizes.number]
    heading = heading_row(rows)
    if heading and len(heading.filled) > 1:
        return list(_table(rows, heading))
    return _typed(rows, source, heading)


def _heading(cell: str) -> str:
    return re.sub(r"[^a-z]", "", cell.casefold())


def _columns(heading: Row) -> dict[str, int]:
    cells = [_heading(cell) for cell in heading.cells]
    places = {role: [cells.index(name) for name in names if name in cells] for role, names in _HEADINGS.items()}
    return {role: found[0] for role, found in places.items() if found}


def _table(rows: Sequence[Row], heading: Row) -> Iterator[tuple[int, ListEntry]]:
    columns = _columns(heading)

    @cache  # a species has a row for each sighting
    def entry(common: str, scientific: str, name: str, category: str, code: str, report_as: str) -> ListEntry:
        common, scientific = tidy(common), tidy(scientific.replace("_", " "))
        if tidy(name) and not (common and scientific):
            either = typed_entry([name])
            if not (common or scientific):
                return either._replace(category=category.casefold(), code=code, report_as=report_as)
            if "common" in columns:
                scientific = scientific or (tidy(name) if is_binomial(name) else "")
            elif tidy(name) not in scientific:
                common = tidy(name)
        common, scientific = (text if any(map(str.isalpha, text)) else "" for text in (common, scientific))
        if not (common and scientific) and (alone := typed_entry([common or scientific])).reason is Reason.HEADING:
            return alone
        return ListEntry(common, scientific, category.casefold(), code, report_as)

    places = [columns.get(role) for role in _HEADINGS]
    for row in rows:
        if row.number < heading.number or (row.cells == heading.cells and row is not heading):
            yield row.number, ListEntry(tidy(", ".join(row.filled)), reason=Reason.HEADING)
        elif row is not heading:
            found = entry(*(row.cells[at] if at is not None and at < len(row.cells) else "" for at in places))
            has_name = found.common or found.scientific
            yield row.number, found if has_name else ListEntry(tidy(", ".join(row.filled)), reason=Reason.NO_NAME)


def _typed(rows: Sequence[Row], source: str, heading: Row | None) -> Entries:
    entries = [
        (
            row.number,
            ListEntry(tidy(row.filled[0]), reason=Reason.HEADING) if row is heading else typed_entry(row.cells),
        )
        for row in rows
    ]
    unclear = [row for row, (_, entry) in zip(rows, entries, strict=True) if entry.reason is Reason.SEVERAL_NAMES]
    wide = [row for row in rows if len(row.filled) > 1]
    is_paired = any(entry.common and entry.scientific for _, entry in entries)
    if 2 * len(wide) > len(rows) and (2 * len(unclear) > len(wide) or (wide[:1] == unclear[:1] and not is_paired)):
        cells = some((repr(cell[:30]) for cell in wide[0].filled), 4)
        raise UserError(
            f"{source} has no column of names that can be recognised: row {wide[0].number} has {cells}. "
            "Head a column 'Common Name' or 'Scientific Name', or put one name on each line."
        )
    # Endings alone miss some scientific names ("Gavia immer"), but a list that is plainly of such names settles it.
    is_latin = 3 * sum(bool(entry.scientific and not entry.common) for _, entry in entries) >= 2 * len(entries)
    if heading and (columns := _columns(heading)).keys() & {"common", "scientific"}:
        is_latin = "scientific" in columns
        entries = [(row, entry if is_latin or entry.common else ListEntry(entry.scientific)) for row, entry in entries]
    return [(row, _as_scientific(entry) if is_latin else entry) for row, entry in entries]


def _as_scientific(entry: ListEntry) -> ListEntry:
    is_alone = not entry.scientific and not entry.reason
    fits = is_alone and is_binomial(entry.common) and entry.common.count(" ") == 1
    return ListEntry(scientific=entry.common) if fits else entry
