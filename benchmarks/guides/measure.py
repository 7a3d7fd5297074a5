"""Guides on species that no constant was fitted on, through the same code as `zsl guide add` and `zsl sort`."""

import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.markdown import fill, table
from zslengine.cli.terminal import TerminalProgress
from zslengine.core.progress import Progress
from zslengine.data.species_lists import SpeciesList, read_species_list
from zslengine.pipelines.guides.additions import add_to_guide
from zslengine.pipelines.sorting.sorted_folder import SortedPhoto
from zslengine.pipelines.sorting.sorter import sort_folder
from zslengine.store.guides.catalogue import remove_guide
from zslengine.store.guides.sorts import SortRequest, remove_sort

TEXT, ALL = ["descriptions", "names"], ["descriptions", "names", "photos"]
DRAWS = 3

Photos = Mapping[str, Sequence[Path]]  # by species


@dataclass
class SpeciesSet:
    folder: Path
    most_photos: int | None
    progress: Progress

    def __post_init__(self) -> None:
        self.listed = read_species_list(self.folder / "species.csv").species
        self.names = [own.name for own in self.listed]
        self.photos = {
            name: sorted((self.folder / "images" / name).iterdir())[: self.most_photos] for name in self.names
        }

    def sorted(
        self, photos: Photos, use: list[str], *, listed: Sequence[str] | None = None, examples: Photos | None = None
    ) -> list[list[SortedPhoto]]:
        """Alone, and together."""
        guide = f"benchmark-{uuid.uuid4().hex[:8]}"
        chosen = SpeciesList([own for own in self.listed if listed is None or own.name in listed], [])
        with tempfile.TemporaryDirectory() as scratch:
            taught = _laid_out(Path(scratch, "examples"), examples) if examples else None
            add_to_guide(guide, listed=chosen, articles=self.folder / "articles", photos=taught, progress=self.progress)
            request = SortRequest(folder=_laid_out(Path(scratch, "photos"), photos), guide=guide, use=use)
            try:
                together = sort_folder(request, progress=self.progress, with_map=False)
                alone = sort_folder(request.model_copy(update={"alone": True}), with_map=False)
                remove_sort(request.name)
            finally:
                remove_guide(guide)
        return [alone.photos, together.photos]

    def with_examples(self, use: list[str], shown: Sequence[str] | None = None) -> list[list[SortedPhoto]]:
        """Each draw takes another photo as the example, and leaves it out of the folder."""
        return _pooled(
            [
                self.sorted(
                    {name: [*own[:draw], *own[draw + 1 :]] for name, own in self.photos.items()},
                    use,
                    examples={name: self.photos[name][draw : draw + 1] for name in shown or self.names},
                )
                for draw in range(DRAWS)
            ]
        )


def figures(bench: SpeciesSet) -> dict[str, str]:
    random, photos, names = np.random.default_rng(0), bench.photos, bench.names
    order = random.permutation(names).tolist()
    fifths = [order[start::5] for start in range(5)]
    shown = order[::2]
    mixed = bench.with_examples(ALL, shown)
    halves = [half for _ in range(DRAWS) for half in np.array_split(random.permutation(names), 2)]
    unlisted = [bench.sorted(photos, TEXT, listed=half.tolist()) for half in halves]
    listed = np.concatenate(
        [[_truth(photo) in half for photo in alone] for half, (alone, _) in zip(halves, unlisted, strict=True)]
    )
    results = {
        "descriptions": bench.sorted(photos, TEXT[:1]),
        "names": bench.sorted(photos, TEXT[1:]),
        "descriptions and names": bench.sorted(photos, TEXT),
        "one photo a species": bench.with_examples(ALL[2:]),
        "all three": bench.with_examples(ALL),
        "texts, and one photo of every second species: the other species": [
            [photo for photo in own if _truth(photo) not in shown] for own in mixed
        ],
        "texts and no photo: those same species": [
            [photo for photo in own if _truth(photo) not in shown] for own in bench.sorted(photos, TEXT)
        ],
        "texts; a fifth of the species present": _pooled(
            [bench.sorted({name: photos[name] for name in fifth}, TEXT) for fifth in fifths]
        ),
        "texts; a fifth with all their photos, the rest with one": _pooled(
            [
                bench.sorted(
                    {name: own if name in fifth else [own[at % len(own)]] for name, own in photos.items()}, TEXT
                )
                for at, fifth in enumerate(fifths)
            ]
        ),
    }
    cells = {title: [np.mean([_is_right(photo) for photo in own]) for own in pair] for title, pair in results.items()}
    for own in _pooled(unlisted):
        named = np.array([photo.status == "named" for photo in own])
        right = np.array([_is_right(photo) for photo in own])
        cells.setdefault("texts; half unlisted: `named` is right", []).append(right[named].mean())
        cells.setdefault("texts; half unlisted: listed birds are `named`", []).append(named[listed].mean())
    return {title: " → ".join(f"{100 * share:.1f}" for share in shares) for title, shares in cells.items()}


def _truth(photo: SortedPhoto) -> str:
    return photo.photo.split("/")[0]


def _is_right(photo: SortedPhoto) -> bool:
    """A bird that is not found counts as wrong."""
    return photo.species == _truth(photo)


def _pooled(draws: list[list[list[SortedPhoto]]]) -> list[list[SortedPhoto]]:
    return [[photo for draw in draws for photo in draw[way]] for way in range(2)]


def _laid_out(folder: Path, photos: Photos) -> Path:
    for name, files in photos.items():
        (folder / name).mkdir(parents=True)
        for file in files:
            (folder / name / file.name).symlink_to(file.resolve())
    return folder


def main(
    folders: Annotated[list[Path], typer.Argument(help="Each with species.csv, articles/ and images/.")],
    photos: Annotated[int | None, typer.Option(help="Only the first so many of each species.")] = None,
    page: Annotated[Path | None, typer.Option(help="Write the table into this page.")] = None,
) -> None:
    with TerminalProgress() as progress:
        benches = [SpeciesSet(folder, photos, progress) for folder in folders]
        columns = [figures(bench) for bench in benches]
    header = [
        f"`{own.folder.name}`: {len(own.names)} species, {sum(map(len, own.photos.values())):,} photos"
        for own in benches
    ]
    rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
    print(result := table("Top-1 per photo: each alone → helping each other", ["evidence", *header], rows))
    if page:
        fill(page, "guides", [result])


if __name__ == "__main__":
    typer.run(main)
