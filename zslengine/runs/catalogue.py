"""Find runs: the built-in ones, the workspace's, and any other by its path."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from zslengine.core.errors import UserError
from zslengine.core.workspace import bundled, workspace
from zslengine.runs.run import Run

BUILT_IN = {
    method: f"cub-{method}" for method in ("aibe", "pzsc", "detector", "locator", "marks", "transport", "phrases")
}


def built_in(method: str) -> Run:
    return Run(bundled("checkpoints") / BUILT_IN[method])


def all_runs() -> list[Run]:
    return [*_runs_in(bundled("checkpoints")), *_runs_in(workspace() / "runs")]


def finished_runs(method: str) -> list[Run]:
    return list(_readable(all_runs(), method))


def find_run(name_or_path: str) -> Run:
    for run in all_runs():
        if run.name == name_or_path:
            return run
    folder = Path(name_or_path).expanduser().resolve()
    if not _is_run(folder):
        raise UserError(f"There is no run named {name_or_path!r}, nor one at that path. `zsl runs` lists them.")
    return Run(folder)


def detector_of(run: Run) -> Run:
    return _needed_by(run, "detector", run.manifest.built_on)


def marks_of(run: Run) -> Run | None:
    return _needed_by(run, "marks", run.manifest.marks_from) if run.manifest.marks_from else None


def _needed_by(run: Run, method: str, content_hash: str | None) -> Run:
    """Under whatever name: beside the run, built in or in the workspace."""
    for needed in _readable([*_runs_in(run.folder.parent), *all_runs()], method):
        if needed.manifest.content_hash == content_hash:
            return needed
    raise UserError(f"The run {run.name} needs the {method} run it was trained on. Copy that into {run.folder.parent}")


def can_ground(run: Run) -> bool:
    """Grounding passes a photo through a backbone as it was published, and names CUB's keypoints."""
    manifest = run.manifest
    return (
        manifest.method in BUILT_IN
        and manifest.dataset == "CUB"
        and bool(manifest.backbone)
        and not manifest.fine_tuned
    )


def grounding_runs(*replacements: Run) -> dict[str, Run]:
    """The built-in run of each kind, unless one of that kind is given. AIBE takes part only if given."""
    runs = {method: built_in(method) for method in BUILT_IN if method != "aibe"}
    for run in replacements:
        if not can_ground(run):
            raise UserError(
                f"{run.name} cannot ground a photo. "
                f"Choose a run of {', '.join(BUILT_IN)} that was trained on CUB's photos with a frozen backbone."
            )
        runs[run.manifest.method] = run
    return runs


def create_run(name: str) -> Run:
    if not re.fullmatch(r"[^\W_](?:[\w.-]{0,62}[^\W_])?", name):
        raise UserError(
            f"{name!r} cannot name a run. Use up to 64 letters, digits, dots, dashes and underscores, "
            "with a letter or digit at each end."
        )
    folder = workspace() / "runs" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    if name not in BUILT_IN.values():
        with suppress(FileExistsError):
            folder.mkdir()
            return Run(folder)
    raise UserError(f"A run named {name} exists already. Choose another name.")


def create_numbered_run(stem: str) -> Run:
    parent = workspace() / "runs"
    parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        with suppress(FileExistsError):
            (parent / f"{stem}-{number}").mkdir()
            return Run(parent / f"{stem}-{number}")
        number += 1


def _is_run(folder: Path) -> bool:
    return any((folder / file).is_file() for file in ("manifest.json", "job.json"))


def _runs_in(parent: Path) -> list[Run]:
    return [Run(folder) for folder in sorted(parent.glob("*")) if _is_run(folder)]


def _readable(runs: list[Run], method: str) -> Iterator[Run]:
    for run in runs:
        with suppress(UserError):  # `zsl runs` and the Train page report unfinished and damaged runs
            if run.manifest.method == method:
                yield run
