"""Lists, folders of articles and folders of photos, into a guide."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.data.articles import article_files, read_article
from zslengine.data.own.folder import visible_entries
from zslengine.data.photo_tree import photos_under
from zslengine.data.species_lists import SpeciesList, species_key
from zslengine.guides.evidence import built_in_models, check_description, encoded_descriptions
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import change_guide, check_changeable, open_guide, stored_name
from zslengine.store.guides.guide import Example, FieldGuide, Species

NO_MODEL = "none"


class Addition(NamedTuple):
    guide: FieldGuide
    new_species: int
    left_out: list[str]  # a line for each entry, file or photo that was not taken

    @property
    def summary(self) -> str:
        return f"{self.guide.name} has {len(self.guide.species):,} species, {self.new_species:,} of them new."


def listed_species(listed: SpeciesList) -> list[Species]:
    return [Species(own.name, own.scientific or None) for own in listed.species]


def typed_species(name: str, description: str | None = None, scientific: str | None = None) -> Species:
    if description is not None:
        check_description(description)
    return Species(name, scientific, description or "")


def model_setting(model: str) -> str | None:
    """As a guide keeps it: a folder by its full path, and NO_MODEL as None."""
    if not model.strip():
        raise UserError(f"The model has no name. Give one on Hugging Face, a folder, or {NO_MODEL}.")
    folder = Path(model).expanduser()
    return None if model == NO_MODEL else str(folder.resolve()) if folder.is_dir() else model.strip()


def add_to_guide(
    name: str,
    *,
    listed: SpeciesList | None = None,
    species: Species | None = None,
    articles: Path | None = None,
    photos: Path | None = None,
    model: str | None = None,
    device: str = "auto",
    progress: Progress = SILENT,
) -> Addition:
    """Make the guide or extend it, in one step. With a list, the folders add no species beyond it and the guide's."""
    check_changeable(name)
    setting = None if model is None else model_setting(model)
    entries = [*(listed_species(listed) if listed else []), *([species] if species else [])]
    before = open_guide(name) if stored_name(name) else FieldGuide(name)
    allowed = before.adding(entries) if listed else None
    left_out = list(map(str, listed.left_out)) if listed else []
    if articles is not None:
        entries += _described(articles, allowed, left_out)
    if photos is not None:
        entries += _photographed(photos, species, allowed, left_out, device, progress)
    if not entries and (articles or photos):
        raise UserError(f"Nothing could be added to {name}. {left_out[0]}")

    def change(guide: FieldGuide) -> FieldGuide:
        return (guide if model is None else replace(guide, model=setting)).adding(entries)

    guide = change_guide(name, change, create=True)
    encoded_descriptions(guide, ArrayCache(), progress)
    return Addition(guide, len(guide.species) - len(before.species), left_out)


def _described(folder: Path, allowed: FieldGuide | None, left_out: list[str]) -> list[Species]:
    if not folder.is_dir() or not (files := article_files(folder)):
        raise UserError(f"{folder} is not a folder of articles. Give one that holds <name>.txt for each species.")
    left_out += [f"{entry.name}: not a .txt file" for entry in sorted(set(visible_entries(folder)) - set(files))]
    entries, taken = [], FieldGuide("") if allowed is None else allowed
    first_of: dict[str, str] = {}
    for file in _on_the_list(files, allowed, left_out):
        known = taken.find(file.stem)
        if (first := first_of.setdefault(species_key(known.name if known else file.stem), file.name)) != file.name:
            left_out.append(f"{file.name}: {first} describes the same species")
            continue
        try:
            entries.append(Species(file.stem, description=read_article(file)))
        except UserError as error:
            left_out.append(str(error))
    return entries


def _photographed(
    folder: Path, only: Species | None, allowed: FieldGuide | None, left_out: list[str], device: str, progress: Progress
) -> list[Species]:
    """A subfolder a species. Photos that lie loose are of the `only` species that was named."""
    from zslengine.pipelines.guides.readings import PhotoReader

    tree = photos_under(folder)
    left_out += tree.notes
    loose = only.name if only else ""
    owners = {path: path.split("/")[0] if "/" in path else loose for path in tree.paths}
    left_out += [f"{path}: not in a folder named for its species" for path, owner in owners.items() if not owner]
    folders = [folder / owner for owner in dict.fromkeys(owners.values()) if owner not in ("", loose)]
    wanted = {own.name for own in _on_the_list(folders, allowed, left_out)} | {loose}
    paths = [path for path, owner in owners.items() if owner and owner in wanted]
    if not tree.paths:
        raise UserError(f"{folder} holds no photos. Give a folder that holds <name>/ with photos for each species.")
    entries: list[Species] = []
    first_of: dict[str, str] = {}
    for path, reading in zip(
        paths, PhotoReader(device=device).read([folder / own for own in paths], progress), strict=True
    ):
        if not reading.has_bird:
            left_out.append(f"{path}: {reading.error or 'no bird found'}")
        elif (first := first_of.setdefault(reading.digest, path)) != path:
            left_out.append(f"{path}: the same photo as {first}")
        else:
            vector, marks = reading.arrays["vector"], reading.arrays["marks"]
            example = Example(reading.digest, vector, marks, built_in_models().detector_hash)
            entries.append(Species(owners[path], examples=(example,)))
    return entries


def _on_the_list(entries: Iterable[Path], allowed: FieldGuide | None, left_out: list[str]) -> list[Path]:
    kept = []
    for entry in entries:
        if allowed is None or allowed.find(entry.stem if entry.is_file() else entry.name):
            kept.append(entry)
        else:
            left_out.append(f"{entry.name}: not on the list")
    return kept
