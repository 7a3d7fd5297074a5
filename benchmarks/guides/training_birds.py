"""The photos and texts that the constants are fitted on, read by the product's own code and through its cache."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.guides.simulation import Birds
from zslengine.birds.phrases.phrase import Described
from zslengine.core.files import Arrays
from zslengine.core.progress import Progress
from zslengine.data.photos import read_photo
from zslengine.data.species_lists import read_species_list
from zslengine.data.text_files import read_text
from zslengine.guides.evidence import built_in_models, encoded_names, gather
from zslengine.guides.fusion import centred, photo_cues
from zslengine.guides.texts import without_names
from zslengine.pipelines.guides.names import NameReader
from zslengine.pipelines.guides.readings import PhotoReader
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.guide import FieldGuide, Species

# Two species in three are common, so that folders hold large and small groups.
COMMON_PHOTOS, RARE_PHOTOS = 8, 3
DISTANT_SIDES = (40, 80)


class TrainingBirds(NamedTuple):
    with_model: Birds
    with_any: Birds
    vectors: np.ndarray  # (photos, width) before any whitening
    halves: list[np.ndarray]  # of the species. Those of one half may compete; see `held_out_descriptions`


def chosen_photos(folder: Path, names: list[str], scratch: Path) -> list[tuple[int, Path]]:
    """About one in eight is shrunk, to stand for a distant bird."""
    chosen = []
    for label, name in enumerate(names):
        files = sorted((folder / "images" / name).iterdir())[: RARE_PHOTOS if label % 3 == 2 else COMMON_PHOTOS]
        for at, file in enumerate(files):
            is_distant = at == COMMON_PHOTOS - 1 or (at, label % 3) == (2, 1)
            chosen.append((label, _shrunk(file, 10 * label + at, scratch) if is_distant else file))
    return chosen


def read_training_birds(folder: Path, progress: Progress) -> TrainingBirds:
    listed = sorted(read_species_list(folder / "species.csv").species, key=lambda own: own.name)
    guide = FieldGuide("training").adding(
        Species(own.name, own.scientific, read_text(folder / "articles" / f"{own.name}.txt")) for own in listed
    )
    in_latin = replace(guide, species=tuple(Species(own.scientific) for own in listed))
    cache, names, models = ArrayCache(), NameReader(str(guide.model), progress=progress), built_in_models()
    for own in (guide, in_latin):
        names.encode_names(own, cache)
    with tempfile.TemporaryDirectory() as scratch:
        labels, files = zip(*chosen_photos(folder, guide.names, Path(scratch)), strict=True)
        readings = PhotoReader(names).read(files, progress)
    found = [reading.has_bird for reading in readings]
    vectors, marks, images = (
        np.array([reading.arrays[name] for reading in readings if reading.has_bird], np.float32)
        for name in ("vector", "marks", "image")
    )
    (common, groups), (scientific, _) = encoded_names(guide, cache), encoded_names(in_latin, cache)
    halves = np.array_split(np.random.default_rng(0).permutation(len(listed)), 2)
    texts = gather(guide, held_out_descriptions(guide, halves), common, photos=False, weak_on_latin=False)
    appearance, embedded_marks = (table.astype(np.float32) for table in models.text.embed(vectors, marks))
    cues = photo_cues(appearance, embedded_marks, images, groups, models.seen_centres, scale=False)
    birds = Birds(
        np.array(labels)[found], cues, appearance, images, texts.text_centres, texts.claims, common, scientific
    )
    common, groups = centred(common, groups)
    cues = photo_cues(appearance, embedded_marks, images, groups, models.seen_centres, scale=True)
    with_any = replace(birds, cues=cues, images=images[:, :0], common_names=common, scientific_names=None)
    return TrainingBirds(birds, with_any, vectors, halves)


def held_out_descriptions(guide: FieldGuide, halves: list[np.ndarray]) -> list[Arrays | None]:
    """The reader may have learnt from these species, so it places each without any species of that half."""
    reader = built_in_models().text
    placed: dict[int, Described] = {}
    for half in halves:
        texts = [without_names(guide.species[row]) for row in half]
        placed |= dict(zip(half, reader.place_without(texts, [guide.names[row] for row in half]), strict=True))
    return [{"centre": placed[row].centre, "claims": placed[row].claims} for row in sorted(placed)]


def _shrunk(file: Path, seed: int, scratch: Path) -> Path:
    side = int(np.random.default_rng(seed).integers(*DISTANT_SIDES))
    read_photo(file).image.resize((side, side), Image.Resampling.LANCZOS).save(copy := scratch / f"{seed}.png")
    return copy
