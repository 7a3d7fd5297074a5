"""A field guide in memory. Each change gives a new one and writes nothing, which is all that a visitor's trial is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from zslengine.core.errors import UserError
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.data.class_names import ClassNames, tidy, with_suggestion

MAX_SPECIES = 20_000
LONGEST_SPECIES_NAME = 200
LONGEST_DESCRIPTION = 300_000
# What a correction may say in place of a species.
NOT_LISTED, NO_BIRD = "not listed", "no bird"


@dataclass(frozen=True, eq=False)
class Example:
    """All that a guide keeps of a photo."""

    digest: str  # of the photo's file
    vector: np.ndarray  # the whole bird's feature, then its parts'
    marks: np.ndarray  # each field mark's probability
    parts_from: str  # the content hash of the run that found those parts


@dataclass(frozen=True)
class Species:
    name: str
    scientific: str | None = None
    description: str = ""
    examples: tuple[Example, ...] = ()
    built_in: str | None = None  # its CUB class, which brings an article's terms and a centre of photos


@dataclass(frozen=True, eq=False)
class FieldGuide:
    name: str
    species: tuple[Species, ...] = ()
    model: str | None = DEFAULT_IMAGE_TEXT_MODEL  # reads the names; with None they are no evidence
    corrections: Mapping[str, str] = field(default_factory=dict)  # by a photo's digest

    @cached_property
    def names(self) -> list[str]:
        return [species.name for species in self.species]

    def find(self, name: str) -> Species | None:
        """By its common or scientific name, whatever the case and punctuation."""
        row = self._index.row_of(name)
        return None if row is None else self.species[row]

    def get(self, name: str) -> Species:
        if species := self.find(name):
            return species
        raise UserError(
            f"The guide {self.name} has no species {with_suggestion(tidy(name)[:80], self.names)}. Add it first."
        )

    def adding(self, entries: Iterable[Species]) -> Self:
        """A species that is here already gains the examples, and takes any description or scientific name."""
        species, index = list(self.species), _NameIndex(self.species)
        owners: dict[str, int] = {}
        for entry in map(_checked, entries):
            row = index.row_of(entry.name)
            by_scientific = index.row_of(entry.scientific) if entry.scientific else None
            if row is None:
                row = by_scientific
            elif by_scientific is not None and by_scientific != row:
                raise UserError(
                    f"The guide has {species[row].name} and {species[by_scientific].name} as two species, and "
                    f"{entry.name} ({entry.scientific}) is both. Remove one of them first."
                )
            if row is None:
                row = len(species)
                species.append(replace(entry, examples=()))
            species[row] = _merged(species[row], entry)
            index.add(species[row], row)
            owners |= {example.digest: row for example in entry.examples}
        if len(species) > MAX_SPECIES:
            raise UserError(f"A guide holds up to {MAX_SPECIES:,} species. Give a shorter list.")
        # A photo shows one species, so naming it anew takes it from the last.
        for row, own in enumerate(species):
            if any(owners.get(example.digest, row) != row for example in own.examples):
                species[row] = replace(own, examples=tuple(e for e in own.examples if owners.get(e.digest, row) == row))
        renamed = {old.name: new.name for old, new in zip(self.species, species, strict=False)}
        corrections = {
            digest: species[owners[digest]].name if digest in owners else renamed.get(answer, answer)
            for digest, answer in self.corrections.items()
        }
        return replace(self, species=tuple(species), corrections=corrections)

    def editing(
        self,
        name: str,
        *,
        new_name: str | None = None,
        scientific: str | None = None,
        description: str | None = None,
        forget_photos: bool = False,
    ) -> Self:
        """None leaves a field as it is, and an empty text clears it."""
        old = self.get(name)
        new = _checked(
            replace(
                old,
                name=old.name if new_name is None else new_name,
                scientific=old.scientific if scientific is None else scientific,
                description=old.description if description is None else description,
                examples=() if forget_photos else old.examples,
            )
        )
        for taken in filter(None, (new.name, new.scientific)):
            if (other := self.find(taken)) and other is not old:
                raise UserError(f"The guide {self.name} has {taken} already. Choose another name, or remove that.")
        corrections = {digest: new.name if own == old.name else own for digest, own in self.corrections.items()}
        return replace(self, species=tuple(new if own is old else own for own in self.species), corrections=corrections)

    def without(self, names: Iterable[str]) -> Self:
        """Their corrections go with them."""
        leaving = {self.get(name).name for name in names}
        return replace(
            self,
            species=tuple(own for own in self.species if own.name not in leaving),
            corrections={digest: own for digest, own in self.corrections.items() if own not in leaving},
        )

    def correcting(self, digest: str, answer: str | None, example: Example | None) -> Self:
        """`answer` is a species, which is added if it is new, or NOT_LISTED or NO_BIRD. None undoes a correction."""
        species = tuple(
            replace(own, examples=tuple(example for example in own.examples if example.digest != digest))
            for own in self.species
        )
        others = {other: own for other, own in self.corrections.items() if other != digest}
        guide = replace(self, species=species, corrections=others)
        if answer is None:
            return guide
        if answer not in (NOT_LISTED, NO_BIRD):
            guide = guide.adding([Species(answer, examples=(example,) if example else ())])
            answer = guide.get(answer).name
        return replace(guide, corrections={**guide.corrections, digest: answer})

    @cached_property
    def _index(self) -> "_NameIndex":
        return _NameIndex(self.species)


class _NameIndex:
    def __init__(self, species: Iterable[Species]) -> None:
        self._names = ClassNames()
        self._rows: dict[str, int] = {}
        for row, own in enumerate(species):
            self.add(own, row)

    def add(self, species: Species, row: int) -> None:
        for name in filter(None, (species.name, species.scientific)):
            if name not in self._rows:
                self._names.add(name)
                self._rows[name] = row

    def row_of(self, written: str) -> int | None:
        meant = self._names.meant_by(written)
        if len({self._rows[name] for name in meant}) > 1:
            raise UserError(f"{written} could mean {' or '.join(meant)}. Spell it exactly as in the guide.")
        return self._rows[meant[0]] if meant else None


def _merged(old: Species, new: Species) -> Species:
    examples = {example.digest: example for example in (*old.examples, *new.examples)}
    return replace(
        old,
        # A species known by its scientific name alone takes the first common name that it is given.
        name=new.name if old.name == old.scientific and new.scientific not in (None, new.name) else old.name,
        scientific=new.scientific if new.scientific not in (None, new.name) else old.scientific,
        description=new.description or old.description,
        examples=tuple(examples.values()),
    )


def _checked(species: Species) -> Species:
    name, scientific = tidy(species.name), tidy(species.scientific or "")
    for own in (name, scientific or name):
        if not any(map(str.isalnum, own)) or len(own) > LONGEST_SPECIES_NAME or not own.isprintable():
            raise UserError(
                f"{own[:80]!r} cannot name a species. Use up to {LONGEST_SPECIES_NAME} characters, with a letter."
            )
    if name.casefold() in (NOT_LISTED, NO_BIRD):
        raise UserError(f"{name!r} is a status, so it cannot name a species. Choose another name.")
    if len(species.description) > LONGEST_DESCRIPTION:
        raise UserError(f"The description of {name} is over {LONGEST_DESCRIPTION:,} characters. Shorten it.")
    description = species.description.strip().encode(errors="replace").decode()
    return replace(species, name=name, scientific=scientific or None, description=description)
