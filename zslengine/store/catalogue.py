"""Find runs (the built-in ones, the workspace's, and any other by its path), and make room for new ones."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock

from zslengine.core.errors import UserError
from zslengine.core.workspace import bundled, workspace
from zslengine.store.names import LONGEST_NAME, check_name, folded
from zslengine.store.run import RunFolder

BUILT_IN = {
    method: f"cub-{method}"
    for method in ("aibe", "pzsc", "detector", "locator", "marks", "transport", "reader", "phrases")
}
# For the help of `zsl describe`, which is printed without loading any method.
DEFAULT_DESCRIBER = BUILT_IN["reader"]


def built_in(method: str) -> RunFolder:
    return RunFolder(bundled("checkpoints") / BUILT_IN[method])


def all_runs() -> list[RunFolder]:
    return [*_runs_in(bundled("checkpoints")), *_runs_in(runs_folder())]


def finished_runs(method: str | None = None) -> list[RunFolder]:
    return list(_readable(all_runs(), method))


def find_run(name_or_path: str) -> RunFolder:
    for run in all_runs():
        if run.name == name_or_path:
            return run
    folder = Path(name_or_path).expanduser().resolve()
    if not _is_run(folder):
        raise UserError(f"There is no run named {name_or_path!r}, nor one at that path. `zsl runs` lists them.")
    return RunFolder(folder)


def detector_of(run: RunFolder) -> RunFolder:
    return _needed_by(run, "detector run", run.manifest.built_on)


def marks_of(run: RunFolder) -> RunFolder | None:
    return _needed_by(run, "marks run", run.manifest.marks_from) if run.manifest.marks_from else None


def with_content(content_hash: str | None, beside: RunFolder) -> RunFolder | None:
    """Under whatever name: beside the given run, built in or in the workspace."""
    runs = _readable([*_runs_in(beside.folder.parent), *all_runs()], None)
    return next((run for run in runs if run.manifest.content_hash == content_hash), None)


def _needed_by(run: RunFolder, what: str, content_hash: str | None) -> RunFolder:
    if needed := with_content(content_hash, run):
        return needed
    raise UserError(f"The run {run.name} needs the {what} it was trained on. Copy that into {run.folder.parent}")


def is_built_in(run: RunFolder) -> bool:
    return run.folder.parent.resolve() == bundled("checkpoints").resolve()


def runs_folder() -> Path:
    return workspace() / "runs"


def names_lock() -> BaseFileLock:
    """Held from finding a name free until its folder exists. A thread may take it again."""
    runs_folder().mkdir(parents=True, exist_ok=True)
    return FileLock(workspace() / "names.lock", is_singleton=True)


def check_free(*names: str, but_for: RunFolder | None = None) -> None:
    taken = _taken_names()
    for name in names:
        check_name(name)
        if (holder := taken.get(folded(name))) and not (but_for and holder == but_for.name):
            # A job that is killed before its first record leaves a folder that no list shows.
            if holder not in BUILT_IN.values() and not _is_run(folder := runs_folder() / holder):
                raise UserError(
                    f"{folder} exists already, but holds no run. "
                    "Choose another name, or remove it unless its job is just starting."
                )
            raise UserError(f"A run named {holder} exists already. Choose another name.")


def free_name(name: str, avoid: Iterable[str] = ()) -> str:
    """The name itself, or else the first free `name-N`."""
    taken = {*_taken_names(), *map(folded, avoid)}
    if folded(name) not in taken:
        return name
    names = (f"{name[: LONGEST_NAME - len(suffix)]}{suffix}" for suffix in map("-{}".format, count(1)))
    return next(name for name in names if folded(name) not in taken)


def create_run(name: str) -> RunFolder:
    with names_lock():
        check_free(name)
        (runs_folder() / name).mkdir()
    return RunFolder(runs_folder() / name)


def create_numbered_run(stem: str) -> RunFolder:
    """This takes no lock, since a job may call it on a cluster's file system that has none."""
    runs_folder().mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (folder := runs_folder() / free_name(stem, avoid=[stem])).mkdir()
            return RunFolder(folder)


def _taken_names() -> dict[str, str]:
    """Anything in the folder holds its name, whether or not it is a run yet."""
    return {folded(name): name for name in [*(entry.name for entry in runs_folder().glob("*")), *BUILT_IN.values()]}


def _is_run(folder: Path) -> bool:
    return any((folder / file).is_file() for file in ("manifest.json", "job.json"))


def _runs_in(parent: Path) -> list[RunFolder]:
    return [RunFolder(folder) for folder in sorted(parent.glob("*")) if _is_run(folder)]


def _readable(runs: list[RunFolder], method: str | None) -> Iterator[RunFolder]:
    for run in runs:
        with suppress(UserError):  # `zsl runs` and the Train page report unfinished and damaged runs
            if method in (run.manifest.method, None):
                yield run
