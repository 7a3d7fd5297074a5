"""Fill a folder with one Wikipedia article a class, for `read_articles`."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from zslengine.core.files import write_bytes
from zslengine.core.progress import SILENT, Progress
from zslengine.data.dataset import is_spelling, name_key
from zslengine.data.downloads import subjects
from zslengine.data.downloads.ledger import Entry, SavedPage, read_ledger, write_ledger
from zslengine.data.downloads.locking import sole_writer
from zslengine.data.downloads.review import ArticleIssue, absence, review
from zslengine.data.downloads.titles import spellings
from zslengine.data.downloads.wikipedia import Wikipedia

STAGE = "Fetching articles"


class ArticleReport(BaseModel):
    folder: Path
    classes: int
    findings: list[ArticleIssue]

    @property
    def lacking(self) -> list[str]:
        return [finding.name for finding in self.findings if finding.verdict != "doubtful"]

    @property
    def summary(self) -> str:
        have, doubtful = (
            self.classes - len(self.lacking),
            len({finding.name for finding in self.findings}) - len(self.lacking),
        )
        return f"{have} of {self.classes} classes have an article" + (f", {doubtful} doubtful." if doubtful else ".")


def fetch_articles(
    classes: Sequence[str],
    into: Path,
    *,
    contact: str,
    titles: Mapping[str, str] | None = None,
    mirror: str | None = None,
    progress: Progress = SILENT,
) -> ArticleReport:
    """Fetch what the folder lacks, and what `titles` changes. A file that the user wrote or edited always stays.

    A title that finds no article changes nothing.
    """
    folder = into / "articles"
    entries, overruled = {}, []
    with closing(Wikipedia(contact, mirror, progress)) as wikipedia, sole_writer(folder):
        ledger = read_ledger(folder)
        files = {name_key(file.stem): file for file in folder.glob("[!.]*") if file.suffix.lower() == ".txt"}
        for done, name in enumerate(classes):
            progress.advance(STAGE, done, len(classes))
            file = files.get(name_key(name), folder / _file_name(name))
            entry, title = ledger.get(file.name), (titles or {}).get(name)
            if file.exists() and not _is_as_downloaded(file, entry):
                if title and not (entry and entry.saved and entry.asked == title):
                    reason = f'{file.name} is your own text, so "{title}" was not fetched. Delete the file first.'
                    overruled.append(ArticleIssue(name=name, verdict="doubtful", reason=reason))
                continue
            if entry is None or not file.exists() or title not in (None, entry.asked):
                found, content = _look_up(wikipedia, name, title or _earlier_choice(entry))
                if content:
                    # In this order, no interruption leaves a file that could be taken for the user's own.
                    file.unlink(missing_ok=True)
                    entry = ledger[file.name] = found
                    write_ledger(folder, ledger)
                    write_bytes(file, content)
                elif entry and entry.saved and file.exists():
                    reason = f'{absence(name, found).reason} "{entry.saved.title}" is kept.'
                    overruled.append(ArticleIssue(name=name, verdict="doubtful", reason=reason))
                else:
                    entry = found
            entries[name] = entry
        progress.advance(STAGE, len(classes), len(classes))
    return ArticleReport(folder=folder, classes=len(classes), findings=review(entries) + overruled)


def _file_name(name: str) -> str:
    safe = "".join(letter if is_spelling(letter) or letter in "_ .,'()+-" else "-" for letter in name)
    return re.sub(r"^\.", "-", safe) + ".txt"


def _is_as_downloaded(file: Path, entry: Entry | None) -> bool:
    return bool(entry and entry.saved and entry.saved.sha256 == hashlib.sha256(file.read_bytes()).hexdigest())


def _earlier_choice(entry: Entry | None) -> str | None:
    return entry.asked if entry and entry.chosen_by_user and entry.saved else None


def _look_up(wikipedia: Wikipedia, name: str, chosen: str | None) -> tuple[Entry, bytes | None]:
    candidates = [chosen] if chosen else spellings(name)
    for title in candidates:
        page = wikipedia.page(title)
        if page and subjects.is_list_of_meanings(page):
            return Entry(asked=title, chosen_by_user=bool(chosen), ambiguous=True), None
        if page and page.text.strip():
            content = f"{page.text.strip()}\n".encode()
            saved = SavedPage(
                title=page.title,
                revision=page.revision,
                retrieved=date.today(),
                sha256=hashlib.sha256(content).hexdigest(),
                about_a_group=subjects.is_about_a_group(page),
                about_birds=subjects.is_about_birds(page),
            )
            return Entry(asked=title, chosen_by_user=bool(chosen), saved=saved), content
    return Entry(asked=candidates[0], chosen_by_user=bool(chosen)), None
