"""List the articles that a person should look at."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import BaseModel

from zslengine.core.errors import some
from zslengine.data.dataset import name_key
from zslengine.data.downloads.ledger import Entry


class ArticleIssue(BaseModel):
    name: str
    verdict: Literal["missing", "ambiguous", "doubtful"]  # only a doubtful class has a file
    reason: str


def review(entries: Mapping[str, Entry]) -> list[ArticleIssue]:
    """`entries` are by class. Those without an article come first."""
    pages = {name: entry.saved for name, entry in entries.items() if entry.saved}
    classes_on = defaultdict(list)
    for name, page in pages.items():
        classes_on[page.title].append(name)
    # A list of mammals or scenes should not have every page doubted.
    birds_expected = 2 * sum(page.about_birds for page in pages.values()) >= len(pages)

    def doubts(name: str) -> Iterator[str]:
        page, asked = pages[name], entries[name].asked
        if name_key(page.title) != name_key(asked):
            yield f'"{asked}" redirects to "{page.title}".'
        if birds_expected and not page.about_birds:
            yield f'"{page.title}" does not seem to be about a bird.'
        elif birds_expected and page.about_a_group:
            yield f'"{page.title}" seems to cover a genus or family.'
        if others := [other for other in classes_on[page.title] if other != name]:
            yield f'"{page.title}" is also the article of {some(others)}.'

    findings = [absence(name, entry) for name, entry in entries.items() if name not in pages]
    for name in pages:
        if reason := " ".join(doubts(name)):
            findings.append(ArticleIssue(name=name, verdict="doubtful", reason=reason))
    return findings


def absence(name: str, entry: Entry) -> ArticleIssue:
    if entry.ambiguous:
        return ArticleIssue(name=name, verdict="ambiguous", reason=f'"{entry.asked}" has several meanings.')
    return ArticleIssue(name=name, verdict="missing", reason=f'There is no article "{entry.asked}".')
