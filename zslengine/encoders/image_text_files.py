"""Find or download the files of an image-and-text model. Pages call this, so it imports no torch."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors as hub_errors
from tqdm import tqdm

from zslengine.core.errors import UserError, first_line, some
from zslengine.core.files import digest_values, read_json
from zslengine.core.progress import SILENT, Progress
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.core.workspace import workspace

DEFAULT_MODEL = DEFAULT_IMAGE_TEXT_MODEL
OPEN_CLIP_CONFIG = "open_clip_config.json"
_OPEN_CLIP = {OPEN_CLIP_CONFIG, "open_clip_model.safetensors"}
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_SHARD = re.compile(r"model-\d+-of-\d+\.safetensors")
_PROCESSORS = {"preprocessor_config.json", "processor_config.json"}
_VOCABULARIES = {"tokenizer.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.txt"}
_BYTE_PAIRS = {"vocab.json", "merges.txt"}
_TOKENIZER = _VOCABULARIES | _BYTE_PAIRS | {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"}
_LAYOUTS = (
    "An image-and-text model has config.json, model.safetensors, preprocessor_config.json and a tokenizer, or else "
    "open_clip_config.json and open_clip_model.safetensors. Pickled weights (.bin, .pt) are never opened."
)


def is_on_disk(name: str = DEFAULT_MODEL) -> bool:
    """Whether all its files are here. The network is not asked."""
    return _folder_on_disk(name) is not None


def download_size(name: str = DEFAULT_MODEL) -> int:
    """The bytes still to be downloaded. The hub is asked unless the model is on disk."""
    return 0 if is_on_disk(name) else sum(_missing_files(name).values())


def fetch_model(name: str = DEFAULT_MODEL, progress: Progress = SILENT) -> Path:
    """The model's folder, after downloading whatever it lacks. Progress is in bytes."""
    if folder := _folder_on_disk(name):
        return folder
    missing = _missing_files(name)
    done, total = 0, sum(missing.values())
    stage = f"Downloading {name} ({total / 1e6:,.0f} MB)"
    progress.advance(stage, done, total)
    # Small files go first, so that a refusal comes before the wait.
    for file in sorted(missing, key=missing.__getitem__):
        with _explaining(name):
            huggingface_hub.hf_hub_download(name, file, tqdm_class=_bar(progress, stage, done, total))
        done += missing[file]
        progress.advance(stage, done, total)
    if folder := _folder_on_disk(name):
        return folder
    raise UserError(f"{name} on Hugging Face is incomplete. {_LAYOUTS}")


def model_digest(folder: Path) -> str:
    """Changes with the weights, the preprocessing and the tokenizer, and not with where the model lies."""
    files = [(folder / name).resolve() for name in sorted(model_files(folder))]
    return digest_values([_sha256(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def model_files(folder: Path) -> set[str]:
    return _needed({file.name for file in folder.iterdir() if file.is_file()})


@lru_cache
def _sha256(file: Path, *_version: int) -> str:
    if file.parent.name == "blobs" and re.fullmatch(r"[0-9a-f]{64}", file.name):
        return file.name  # the hub's cache names a large file by this, which saves seconds
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _needed(names: Collection[str]) -> set[str]:
    """The files of one layout, where a repository may hold several. Empty if it holds neither."""
    present = set(names)
    weights = {_WEIGHTS} if _WEIGHTS in present else {_SHARD_INDEX, *filter(_SHARD.fullmatch, present)}
    if {"config.json", *weights} <= present and _PROCESSORS & present and _TOKENIZER & present:
        return ({"config.json", *weights} | _PROCESSORS | _TOKENIZER) & present
    return (_OPEN_CLIP | _TOKENIZER) & present if present >= _OPEN_CLIP else set()


def _is_complete(folder: Path) -> bool:
    try:
        files = model_files(folder)
        if _SHARD_INDEX in files and not files >= set(read_json(folder / _SHARD_INDEX)["weight_map"].values()):
            return False
        if OPEN_CLIP_CONFIG in files and b"hf_tokenizer_name" not in (folder / OPEN_CLIP_CONFIG).read_bytes():
            return True  # open_clip brings CLIP's tokenizer
        if not files:
            return False
        # Using SigLIP as a backbone leaves it in the cache with its JSON files but without this one.
        if read_json(folder / "tokenizer_config.json").get("tokenizer_class") == "SiglipTokenizer":
            return "spiece.model" in files
        return bool(files & _VOCABULARIES) or files >= _BYTE_PAIRS
    except (OSError, ValueError, KeyError, AttributeError):
        return False


def _supplied_folder(name: str) -> Path:
    return workspace() / "backbones" / name.strip("/").replace("/", "--")


def _folder_on_disk(name: str) -> Path | None:
    folders = [Path(name).expanduser(), _supplied_folder(name)]
    with suppress(hub_errors.HFValidationError, OSError):
        cached = (huggingface_hub.try_to_load_from_cache(name, file) for file in ("config.json", OPEN_CLIP_CONFIG))
        folders += [Path(file).parent for file in cached if isinstance(file, str)]
    return next(filter(_is_complete, folders), None)


def _missing_files(name: str) -> dict[str, int]:
    if Path(name).expanduser().is_dir():
        found = some(sorted(file.name for file in Path(name).expanduser().iterdir()), 6) or "nothing"
        raise UserError(f"The folder {name} holds {found}, which is not a whole model. {_LAYOUTS}")
    with _explaining(name):
        hub = huggingface_hub.HfApi()
        commit = hub.model_info(name, timeout=30).sha
        # Some mirrors leave the sizes out of the model's own description.
        sizes = {file.path: getattr(file, "size", 0) for file in hub.list_repo_tree(name)}
    needed = _needed(sizes)
    if not needed:
        raise UserError(f"{name} on Hugging Face is no image-and-text model that can be used here. {_LAYOUTS}")
    cached = {file: huggingface_hub.try_to_load_from_cache(name, file, revision=commit) for file in needed}
    return {file: sizes[file] for file in sorted(needed) if not isinstance(cached[file], str)}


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
            f"{name} is neither a folder nor a model on Hugging Face. "
            "Check the name, or log in with `hf auth login` if the model is private."
        ) from error
    except Exception as error:  # the hub client passes on its HTTP library's errors
        if isinstance(error, OSError) and error.errno:
            raise UserError(
                f"{name} could not be saved: {error.strerror}. Make room, or set HF_HUB_CACHE to another folder."
            ) from error
        raise UserError(
            f"{name} could not be downloaded ({first_line(error)}). "
            f"Check the connection, or copy the model's files from huggingface.co into {_supplied_folder(name)}"
        ) from error


def _bar(progress: Progress, stage: str, before: int, total: int) -> type[tqdm]:
    """The hub client tells of one file's bytes only through a class of progress bar."""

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
