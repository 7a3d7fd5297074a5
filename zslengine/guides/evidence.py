"""A guide's species as arrays. Descriptions are encoded here if need be; names come from the cache alone."""

from collections.abc import Collection
from functools import cache, cached_property

import numpy as np

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.birds.phrases.parser import claims
from zslengine.core.errors import UserError
from zslengine.core.files import Arrays
from zslengine.core.progress import SILENT, Progress
from zslengine.guides.fusion import KINDS, SpeciesEvidence
from zslengine.guides.texts import group_prompts, model_key, prompt, text_key, without_names
from zslengine.methods.common.whitening import unit
from zslengine.methods.model import DetectsNovelty, FindsParts, PointsAtPhrases
from zslengine.methods.registry import built_in_that, model_of
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.guide import Example, FieldGuide, Species

# About as many photos as the centre of one of CUB's species rests on.
BUILT_IN_PHOTOS = 45
TEXTS_PER_WRITE = 64


class BuiltInModels:
    """The runs in whose space every guide lies."""

    def __init__(self) -> None:
        self.text = model_of(built_in_that(PointsAtPhrases), PointsAtPhrases)
        self.parts = model_of(built_in_that(FindsParts), FindsParts)
        self.detector_hash = str(self.parts.run.manifest.content_hash)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.text.split.classes)}

    @cached_property
    def cub_vectors(self) -> np.ndarray:
        return model_of(built_in_that(DetectsNovelty), DetectsNovelty).typical_vectors()

    @cached_property
    def cub_centres(self) -> np.ndarray:
        return self.appearance(self.cub_vectors)

    @cached_property
    def seen_centres(self) -> np.ndarray:
        return self.cub_centres[~self.text.split.unseen]

    def appearance(self, vectors: np.ndarray) -> np.ndarray:
        return self.text.embed(vectors, np.zeros((len(vectors), len(MARKS)), np.float32))[0].astype(np.float32)

    @cached_property
    def claims_width(self) -> int:
        return self.text.embed(self.cub_vectors[:1], np.zeros((1, len(MARKS)), np.float32))[1].shape[1]

    def vector_of(self, example: Example) -> np.ndarray:
        """Another detector's parts mean nothing here, so usual ones stand in. The whole bird's feature still holds."""
        if example.parts_from == self.detector_hash:
            return example.vector[: self.cub_vectors.shape[1]].astype(np.float32)
        return np.r_[example.vector[: self.whole_width], self.cub_vectors[:, self.whole_width :].mean(axis=0)]

    @cached_property
    def whole_width(self) -> int:
        return self.parts.whole_features().shape[1]


@cache
def built_in_models() -> BuiltInModels:
    return BuiltInModels()


def check_description(text: str) -> None:
    """For a text that was typed, where an article is taken as it comes."""
    built_in_models().text.describe(text)


def kinds_of(species: Species, guide: FieldGuide) -> list[str]:
    has = (species.description or species.built_in, guide.model, species.examples or species.built_in)
    return [kind for kind, own in zip(KINDS, has, strict=True) if own]


def kinds_to_use(guide: FieldGuide, use: Collection[str] | None = None) -> list[str]:
    """Those of `use`, or of all kinds, that any species has."""
    if unknown := sorted(set(use or ()) - set(KINDS)):
        raise UserError(f"{unknown[0][:40]!r} is no kind of evidence. Choose from {', '.join(KINDS)}.")
    if not guide.species:
        raise UserError(f"The guide {guide.name} has no species yet. Add some first.")
    at_hand = {kind for species in guide.species for kind in kinds_of(species, guide)}
    if not (kinds := [kind for kind in KINDS if kind in at_hand and (use is None or kind in use)]):
        raise UserError(f"The guide {guide.name} has no {' or '.join(use or KINDS)} to go by. Add some, or use others.")
    return kinds


def encoded_descriptions(guide: FieldGuide, cache: ArrayCache, progress: Progress = SILENT) -> list[Arrays | None]:
    """For each species: its `centre`, its `claims`, and the `marks` that it states."""
    text = built_in_models().text
    keys = [description_key(species, text.run.manifest.content_hash) for species in guide.species]
    found = cache.get(filter(None, keys))
    missing = [(key, species) for key, species in zip(keys, guide.species, strict=True) if key and key not in found]
    for start in range(0, len(missing), TEXTS_PER_WRITE):
        progress.advance("Reading descriptions", start, len(missing))
        new = {key: _encode(species) for key, species in missing[start : start + TEXTS_PER_WRITE]}
        cache.put(new)
        found |= new
    if missing:
        progress.advance("Reading descriptions", len(missing), len(missing))
    return [found[key] if key else None for key in keys]


def unread_descriptions(guide: FieldGuide, cache: ArrayCache) -> int:
    keys = {description_key(species, built_in_models().text.run.manifest.content_hash) for species in guide.species}
    return len(keys - {""}) - len(cache.get(keys - {""}))


def name_prompts(guide: FieldGuide) -> dict[str, str]:
    """All that the guide's image-and-text model has to encode, by key."""
    if guide.model is None:
        return {}
    model, prompts = model_key(guide.model), [prompt(species, guide.model) for species in guide.species]
    return {text_key(model, text): text for text in (*group_prompts(guide.model), *prompts)}


def unread_names(guide: FieldGuide, cache: ArrayCache) -> dict[str, str]:
    found = cache.get(prompts := name_prompts(guide))
    return {key: text for key, text in prompts.items() if key not in found}


def encoded_names(guide: FieldGuide, cache: ArrayCache) -> tuple[np.ndarray, np.ndarray]:
    """The species' (zero where not yet encoded) and the groups'. Both have no columns until the groups are encoded."""
    if guide.model:
        model, found = model_key(guide.model), cache.get(name_prompts(guide))
        groups = [found.get(text_key(model, text)) for text in group_prompts(guide.model)]
        if all(groups):
            table = np.array([group["embedding"] for group in groups if group], np.float32)
            names = [found.get(text_key(model, prompt(species, guide.model))) for species in guide.species]
            return _stacked(names, "embedding", table.shape[1]), table
    return np.zeros((len(guide.species), 0), np.float32), np.zeros((0, 0), np.float32)


def gather(
    guide: FieldGuide, descriptions: list[Arrays | None], names: np.ndarray, *, photos: bool, weak_on_latin: bool
) -> SpeciesEvidence:
    models = built_in_models()
    sums = np.zeros((len(guide.species), models.cub_centres.shape[1]), np.float32)
    counts = np.zeros(len(guide.species))
    if photos:
        owners = [row for row, species in enumerate(guide.species) for _ in species.examples]
        vectors = [models.vector_of(example) for species in guide.species for example in species.examples]
        np.add.at(sums, owners, models.appearance(np.reshape(vectors, (-1, sums.shape[1]))))
        for row, species in enumerate(guide.species):
            counts[row] = len(species.examples)
            if species.built_in:
                sums[row] += BUILT_IN_PHOTOS * models.cub_centres[models.rows[species.built_in]]
                counts[row] += BUILT_IN_PHOTOS
    return SpeciesEvidence(
        text_centres=_stacked(descriptions, "centre", sums.shape[1]),
        claims=_stacked(descriptions, "claims", models.claims_width),
        names=names,
        scientific_only=np.array([weak_on_latin and own.name == own.scientific for own in guide.species]),
        photo_centres=unit(sums),
        photo_counts=counts,
    )


def description_key(species: Species, run: str) -> str:
    if species.description:
        return text_key(run, species.name, species.scientific, species.description)
    return text_key(run, species.built_in) if species.built_in else ""


def _encode(species: Species) -> Arrays:
    text = built_in_models().text
    placed = text.place(without_names(species)) if species.description else text.place_class(str(species.built_in))
    arrays = {"centre": placed.centre, "claims": placed.claims, "marks": claims(placed.phrases)}
    return {name: np.asarray(array, np.float32) for name, array in arrays.items()}


def _stacked(rows: list[Arrays | None], name: str, width: int) -> np.ndarray:
    table = np.zeros((len(rows), width), np.float32)
    for target, row in zip(table, rows, strict=True):
        if row:
            target[:] = row[name]
    return table
