"""Sentences that people wrote about single photos, laid out as by Reed et al.: `text/<class>/<photo>.txt`."""

from collections.abc import Sequence
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.text_files import read_text


def caption_files(folder: Path, paths: Sequence[str]) -> list[Path]:
    """`folder` holds the classes' folders, or has them in `text` or `text_c10`."""
    root = next((folder / name for name in ("text", "text_c10") if (folder / name).is_dir()), folder)
    files = [(root / path).with_suffix(".txt") for path in paths]
    if lacking := [str(file.relative_to(root)) for file in files if not file.is_file()]:
        raise UserError(f"{root} lacks {some(lacking)}. Give a folder with a .txt file of captions for each photo.")
    return files


def read_captions(folder: Path, paths: Sequence[str]) -> list[list[str]]:
    """One a line. Some published files have U+FFFD in place of their spaces."""
    texts = (read_text(file).replace("\ufffd", " ") for file in caption_files(folder, paths))
    return [[line.strip() for line in text.splitlines() if line.strip()] for text in texts]
