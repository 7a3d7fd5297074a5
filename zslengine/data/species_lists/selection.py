"""Each species once, and an account of every other entry."""

from collections.abc import Iterable
from typing import NamedTuple

from zslengine.data.species_lists.taxa import ListEntry, Reason, reason_for, species_key, species_names


class ListedSpecies(NamedTuple):
    """As the list spells them. One of the two may be empty."""

    common: str
    scientific: str

    @property
    def name(self) -> str:
        return self.common or self.scientific


class LeftOut(NamedTuple):
    entry: str
    reason: Reason
    row: int  # where it first stands, as an editor or a spreadsheet shows it; 0 for a whole sheet
    times: int = 1
    species: str = ""  # the species that a double or a form counts for

    def __str__(self) -> str:
        counted = f" ({self.species})" if self.species and not self.entry.startswith(f"{self.species} (") else ""
        times = f", {self.times:,} rows" if self.times > 1 else ""
        return f"{self.entry}: {self.reason}{counted if self.species != self.entry else ''}{times}"


class SpeciesList(NamedTuple):
    species: list[ListedSpecies]  # in the list's order
    left_out: list[LeftOut]


def select_species(entries: Iterable[tuple[int, ListEntry]]) -> SpeciesList:
    rows: dict[ListEntry, list[int]] = {}
    for row, entry in entries:
        rows.setdefault(entry, []).append(row)
    reasons = {entry: reason_for(entry) for entry in rows}
    counted = [entry for entry in rows if reasons[entry] in (None, Reason.FORM)]
    # Species go before their forms, and entries with both names before those that they tie together.
    counted.sort(key=lambda entry: (reasons[entry] is Reason.FORM, not (entry.common and entry.scientific)))
    by_key: dict[str, ListedSpecies] = {}
    by_code: dict[str, ListedSpecies] = {}
    species_of: dict[ListEntry, ListedSpecies] = {}
    for entry in counted:
        own = ListedSpecies(*species_names(entry))
        keys = [species_key(name) for name in (own.scientific, own.common) if name]
        species = by_code.get(entry.report_as) or next((by_key[key] for key in keys if key in by_key), own)
        if reasons[entry] is None and species is not own:
            reasons[entry] = Reason.DOUBLED
        if species is own or reasons[entry] is Reason.DOUBLED:
            by_key |= {key: species for key in keys if key not in by_key}
        if entry.code:
            by_code[entry.code] = species
        species_of[entry] = species

    left_out: list[LeftOut] = []
    for entry, numbers in rows.items():
        name = species_of[entry].name if entry in species_of else ""
        if reason := reasons[entry]:
            left_out.append(LeftOut(str(entry), reason, numbers[0], len(numbers), name))
        elif len(numbers) > 1:
            left_out.append(LeftOut(str(entry), Reason.DOUBLED, numbers[1], len(numbers) - 1, name))
    in_order = dict.fromkeys(species_of[entry] for entry in rows if entry in species_of)
    return SpeciesList(list(in_order), sorted(left_out, key=lambda left: left.row))
