"""Articles on many species: `.jsonl` files with a `title` and a `text` on each line."""

import json
from collections.abc import Sequence
from pathlib import Path

from zslengine.core.errors import UserError, some
from zslengine.data.text_files import read_text

TITLES_FILE = "cub_titles.tsv"


def corpus_files(folder: Path) -> list[Path]:
    if not (files := sorted(folder.glob("[!.]*.jsonl"))):
        raise UserError(f"{folder} has no .jsonl file. Give a folder of them, with an article on each line.")
    return files


def read_corpus(folder: Path) -> dict[str, str]:
    """Each article's text, by its title."""
    articles = {}
    for file in corpus_files(folder):
        # Not splitlines: JSON may hold other line separators unescaped.
        for number, line in enumerate(read_text(file).split("\n"), start=1):
            if line.strip():
                try:
                    article = json.loads(line)
                    articles[article["title"].strip()] = article["text"].strip()
                except (ValueError, LookupError, TypeError, AttributeError) as error:
                    raise UserError(
                        f"Line {number} of {file} is no JSON object with a title and a text. Correct or remove it."
                    ) from error
    return articles


def class_articles(folder: Path, classes: Sequence[str]) -> list[str]:
    """The titles' file has a class and a title on each line, with a tab between them."""
    rows = (line.split("\t") for line in read_text(folder / TITLES_FILE).splitlines())
    titles, corpus = {row[0].strip(): row[1].strip() for row in rows if row[1:]}, read_corpus(folder)
    if lacking := [name for name in classes if not corpus.get(titles.get(name, ""))]:
        raise UserError(
            f"{folder / TITLES_FILE} leads to no article for {some(lacking)}. Give the class, a tab and its title."
        )
    return [corpus[titles[name]] for name in classes]
