"""Find a model's files in the Hugging Face cache, and download those that it lacks. This imports no torch."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub import errors as hub_errors
from tqdm import tqdm

from zslengine.core.errors import UserError, first_line, some
from zslengine.core.files import read_json
from zslengine.core.progress import Progress
from zslengine.core.settings import DEFAULT_BACKBONE, DEFAULT_IMAGE_TEXT_MODEL
from zslengine.core.workspace import workspace

WEIGHTS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"


class PinnedModel(NamedTuple):
    revision: str
    weights: str  # their SHA-256, by which another revision is known to be as good


PINNED = {
    DEFAULT_BACKBONE: PinnedModel(
        "ed25f3a31f01632728cabb09d1542f84ab7b0056", "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    ),
    DEFAULT_IMAGE_TEXT_MODEL: PinnedModel(
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
    ),
}


@dataclass(frozen=True)
class ModelFiles:
    """The files that one kind of model needs, wherever they are."""

    kind: str
    layouts: str  # in words, for a refusal
    configs: tuple[str, ...]  # every model of the kind has one of these
    needed: Callable[[Collection[str]], set[str]]  # of a repository's files; empty if it is not of this kind
    is_complete: Callable[[Path], bool]

    def on_disk(self, name: str) -> Path | None:
        """The network is not asked, which keeps start-up quick without one."""
        if folder := next(filter(self.is_complete, (Path(name).expanduser(), supplied_folder(name))), None):
            return folder
        if not (pinned := PINNED.get(name)):
            return self._cached(name, "main")
        if folder := self._cached(name, pinned.revision):
            return folder
        folder = self._cached(name, "main")
        return folder if folder and _has_weights(folder, pinned) else None

    def download_size(self, name: str) -> int:
        return 0 if self.on_disk(name) else sum(self._missing(name)[1].values())

    def fetch(self, name: str, progress: Progress | None) -> Path:
        """The model's folder, once it is whole. Progress is in bytes; with None, the hub's client draws its own."""
        if folder := self.on_disk(name):
            return folder
        revision, missing = self._missing(name)
        done, total = 0, sum(missing.values())
        stage = f"Downloading {name} ({total / 1e6:,.0f} MB)"
        # Small files go first, so that a refusal comes before the wait.
        for file in sorted(missing, key=missing.__getitem__):
            bar = _bar(progress, stage, done, total) if progress else None
            with _explaining(name):
                huggingface_hub.hf_hub_download(name, file, revision=revision, tqdm_class=bar)
            done += missing[file]
        if progress:
            progress.advance(stage, total, total)
        if folder := self.on_disk(name):
            return folder
        if name in PINNED and revision == "main":
            raise UserError(
                f"The hub does not offer revision {PINNED[name].revision} of {name}, and its latest has other "
                f"weights. Unset HF_ENDPOINT if it names a mirror, or copy that revision into {supplied_folder(name)}"
            )
        raise UserError(f"{name} on Hugging Face is incomplete. {self.layouts}")

    def _cached(self, name: str, revision: str) -> Path | None:
        with suppress(hub_errors.HFValidationError, OSError):
            found = (huggingface_hub.try_to_load_from_cache(name, file, revision=revision) for file in self.configs)
            return next(filter(self.is_complete, (Path(file).parent for file in found if isinstance(file, str))), None)
        return None

    def _missing(self, name: str) -> tuple[str, dict[str, int]]:
        """The revision to ask for, and the size of each of its files that the cache lacks."""
        if (folder := Path(name).expanduser()).is_dir():
            found = some(sorted(file.name for file in folder.iterdir()), 6) or "nothing"
            raise UserError(f"The folder {name} holds {found}, which is not a whole model. {self.layouts}")
        with _explaining(name):
            revision, commit = _revision_of(name)
            # Some mirrors leave the sizes out of the model's own description.
            tree = huggingface_hub.HfApi().list_repo_tree(name, revision=revision)
            sizes = {file.path: getattr(file, "size", 0) for file in tree}
        if not (needed := self.needed(sizes)):
            raise UserError(f"{name} on Hugging Face is no {self.kind} that can be used here. {self.layouts}")
        cached = {file: huggingface_hub.try_to_load_from_cache(name, file, revision=commit) for file in sorted(needed)}
        missing = {file: sizes[file] for file, path in cached.items() if not isinstance(path, str)}
        # The cache may have every file under a commit that it does not yet know as main. Asking for one tells it.
        return revision, missing or {min(needed): 0}


def supplied_folder(name: str) -> Path:
    return workspace() / "backbones" / name.strip("/").replace("/", "--")


def has_all_shards(folder: Path) -> bool:
    return all((folder / shard).is_file() for shard in read_json(folder / SHARD_INDEX)["weight_map"].values())


def file_sha256(file: Path) -> str:
    status = file.stat()
    return _sha256(file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache
def _sha256(file: Path, *_version: int) -> str:
    if file.parent.name == "blobs" and re.fullmatch(r"[0-9a-f]{64}", file.name):
        return file.name  # the hub's cache names a large file by this, which saves seconds
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _has_weights(folder: Path, pinned: PinnedModel) -> bool:
    return (folder / WEIGHTS).is_file() and file_sha256(folder / WEIGHTS) == pinned.weights


def _revision_of(name: str) -> tuple[str, str | None]:
    """As the hub is asked for it, and as a commit."""
    hub = huggingface_hub.HfApi()
    if pinned := PINNED.get(name):
        try:
            return pinned.revision, hub.model_info(name, revision=pinned.revision, timeout=30).sha
        except hub_errors.HfHubHTTPError as error:
            if error.response.status_code not in (403, 404):  # as from a mirror that keeps only the latest
                raise
    return "main", hub.model_info(name, timeout=30).sha


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except hub_errors.GatedRepoError as error:
        raise UserError(
            f"{name} is a gated model. Accept its licence at huggingface.co/{name}, then log in with `hf auth login`."
        ) from error
    except (hub_errors.RepositoryNotFoundError, hub_errors.HFValidationError) as error:
        raise UserError(
            f"{name} is neither a folder nor a model on Hugging Face. Check the name, log in with `hf auth login` if "
            f"the model is private, or copy its files into {supplied_folder(name)}"
        ) from error
    except Exception as error:  # the hub client passes on its HTTP library's errors
        if isinstance(error, OSError) and error.errno:
            raise UserError(
                f"{name} could not be saved: {error.strerror}. Make room, or set HF_HUB_CACHE to another folder."
            ) from error
        offline = isinstance(error, hub_errors.OfflineModeIsEnabled)
        raise UserError(
            f"{name} could not be downloaded ({'HF_HUB_OFFLINE is set' if offline else first_line(error)}). "
            f"{'Unset it' if offline else 'Check the connection'}, "
            f"or copy the model's files from huggingface.co into {supplied_folder(name)}"
        ) from error


def _bar(progress: Progress, stage: str, before: int, total: int) -> type[tqdm]:
    """The hub client tells of one file's bytes only through a class of progress bar."""
    progress.advance(stage, before, total)

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.advance(stage, min(before + int(self.n), total), total)

        def update_transfer(self, n: float | None = 1) -> None:
            """Without this, Xet storage opens a second bar for the same bytes."""

        def set_postfix_str(self, *args: Any, **options: Any) -> None:
            pass

        set_transfer_postfix_str = set_postfix_str

    return Bar
