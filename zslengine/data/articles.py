"""Read a folder with one article a class."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.dataset import name_key
from zslengine.data.text_files import read_text


def read_articles(folder: Path, classes: Sequence[str]) -> list[str]:
    """Files are matched by name, whatever their number, case and punctuation."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give one that holds a .txt article for each class.")
    files = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() == ".txt" and not file.name.startswith("."):
            files[name_key(file.stem)].append(file)
    if lacking := [name for name in classes if name_key(name) not in files]:
        raise UserError(f"{folder} has no article for {some(lacking)}. Add a file such as {lacking[0]}.txt.")

    articles = []
    for name in classes:
        file, *others = files[name_key(name)]
        if others:
            raise UserError(f"{file} and {others[0].name} both describe {name}. Keep one.")
        articles.append(read_text(file))
        if not articles[-1].strip():
            raise UserError(f"{file} is empty. Put a description of the class in it.")
    return articles
