"""The Python interface. See docs/python.md."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ValidationError

from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.jobs.request import Request
from zslengine.methods.registry import spec_of
from zslengine.pipelines.grounding.runs import grounding_runs
from zslengine.store.catalogue import find_run
from zslengine.store.run import RunFolder

if TYPE_CHECKING:
    from zslengine.pipelines.grounding.grounder import Grounder

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Run:
    """A finished run. `load_run` and `train` make these."""

    name: str
    method: str
    split: str
    seed: int
    folder: Path = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    metrics: dict[str, Any] = field(repr=False)
    notes: list[str] = field(repr=False)
    caveats: list[str] = field(repr=False, default_factory=list)


def load_run(run: Location) -> Run:
    """A built-in or workspace run by its name, or any run by its path."""
    return _opened(_find(run))


def ground(photo: Location | bytes, *, runs: Sequence[Run | Location] = (), device: str = "auto") -> dict[str, Any]:
    """What `zsl ground --json` prints for a photo's path or content, less `file`.

    Each of `runs` replaces the built-in run of its kind. The models stay loaded for the next call.
    """
    from zslengine.data.photos import decode_photo, read_photo

    given = [runs] if isinstance(runs, str | os.PathLike | Run) else runs
    chosen = grounding_runs(*map(_find, given))
    pixels = decode_photo(photo) if isinstance(photo, bytes) else read_photo(Path(photo).expanduser())
    hashes = tuple(run.manifest.content_hash for run in chosen.values())
    return _grounder(tuple(chosen.items()), hashes, device).ground(pixels)


def train(
    method: str,
    *,
    data: Location | None = None,
    split: str | None = None,
    split_lists: Location | None = None,
    articles: Location | None = None,
    not_birds: Location | None = None,
    features: Run | Location | None = None,
    backbone: Location | None = None,
    name: str | None = None,
    seed: int = 0,
    preset: Literal["default", "paper"] = "default",
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
) -> Run:
    """`zsl train`, in this process. A setting given as a list lets the validation classes choose."""
    from zslengine.pipelines.training.launch import train_here

    try:
        request = Request(
            method=method,
            data=_absolute(data),
            split=split,
            split_lists=_absolute(split_lists),
            articles=_absolute(articles),
            not_birds=_absolute(not_birds),
            features=str(_find(features).folder) if features else None,
            backbone=str(_absolute(backbone) if Path(backbone).is_dir() else backbone) if backbone else None,
            seed=seed,
            preset=preset,
            settings={key: _words(value) for key, value in (settings or {}).items()},
            device=device,
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{fault['loc'][0]} cannot be {fault['input']!r}. {fault['msg']}.") from error
    return _opened(train_here(request, name, SILENT))


def _find(run: Run | Location) -> RunFolder:
    if isinstance(run, str):
        return find_run(run)
    return find_run(str(run.folder if isinstance(run, Run) else _absolute(run)))


def _opened(run: RunFolder) -> Run:
    made, caveats = run.manifest, spec_of(run.manifest.method).caveats(run)
    return Run(
        run.name, made.method, made.split, made.seed, run.folder, made.settings, run.metrics, made.notes, caveats
    )


def _absolute(path: Location | None) -> Path | None:
    return None if path is None else Path(path).expanduser().resolve()


def _words(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list | tuple) else [value])]


@lru_cache(maxsize=1)
def _grounder(runs: tuple[tuple[Any, RunFolder], ...], content_hashes: tuple[str, ...], device: str) -> "Grounder":
    """The hashes tell a run from an earlier one of the same name."""
    from zslengine.pipelines.grounding.grounder import Grounder

    return Grounder(dict(runs), device)
