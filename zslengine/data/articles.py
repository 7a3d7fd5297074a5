"""Read a folder with one article a class, or a corpus that says which is each class's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.class_names import ClassNames
from zslengine.data.corpus import TITLES_FILE, class_articles
from zslengine.data.dataset import name_key
from zslengine.data.own.folder import visible_entries
from zslengine.data.text_files import read_text


def read_articles(folder: Path, classes: Sequence[str]) -> list[str]:
    """Files are matched by name. Number, case and punctuation count only where they tell two classes apart."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give one that holds a .txt article for each class.")
    if (folder / TITLES_FILE).is_file():
        return class_articles(folder, classes)
    names, files, unmatched = ClassNames(classes), defaultdict(list), defaultdict(list)
    for file in article_files(folder):
        meant = names.meant_by(file.stem)
        if len(meant) > 1:
            raise UserError(f"{file} could describe {' or '.join(meant)}. Name it exactly as its class.")
        if meant:
            files[meant[0]].append(file)
        else:
            unmatched[name_key(file.stem)].append(file)
    sharing = Counter(map(name_key, classes))
    for name in classes:
        if not files[name] and sharing[name_key(name)] == 1:
            files[name] = unmatched[name_key(name)]
    if lacking := [name for name in classes if not files[name]]:
        raise UserError(f"{folder} has no article for {some(lacking)}. Add a file such as {lacking[0]}.txt.")
    for name in classes:
        if len(files[name]) > 1:
            raise UserError(f"{files[name][0]} and {files[name][1].name} both describe {name}. Keep one.")
    return [read_article(files[name][0]) for name in classes]


def article_files(folder: Path) -> list[Path]:
    return [file for file in visible_entries(folder) if file.suffix.lower() == ".txt"]


def read_article(file: Path) -> str:
    text = read_text(file)
    if not text.strip():
        raise UserError(f"{file} is empty. Put a description of the class in it.")
    return text
