"""The slow work on a guide: fetching its articles, and encoding its texts."""

from dataclasses import replace
from typing import NamedTuple

from zslengine.core.progress import SILENT, Progress
from zslengine.core.workspace import workspace
from zslengine.data.articles import article_files, read_article
from zslengine.data.dataset import name_key
from zslengine.guides.evidence import encoded_descriptions, unread_descriptions, unread_names
from zslengine.pipelines.guides.names import NameReader
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import change_guide, check_changeable, open_guide
from zslengine.store.guides.guide import FieldGuide


class Unencoded(NamedTuple):
    """How many texts still have to be encoded."""

    descriptions: int
    names: int


def unencoded(guide: FieldGuide, cache: ArrayCache | None = None) -> Unencoded:
    cache = cache or ArrayCache()
    return Unencoded(unread_descriptions(guide, cache), len(unread_names(guide, cache)))


def encode_guide(guide: FieldGuide, *, names: bool = True, device: str = "auto", progress: Progress = SILENT) -> None:
    """With `names`, the image-and-text model is fetched if need be."""
    encoded_descriptions(guide, ArrayCache(), progress)
    if names and guide.model:
        NameReader(guide.model, device, progress).encode_names(guide, ArrayCache())


def fetch_descriptions(name: str, contact: str, mirror: str | None = None, progress: Progress = SILENT) -> list[str]:
    """Wikipedia's article for each species that has no description. Returns a line for each that needs a look."""
    from zslengine.data.downloads.articles import fetch_articles

    check_changeable(name)
    lacking = [own.name for own in open_guide(name).species if not (own.description or own.built_in)]
    # All guides share the folder, so an article is fetched once, and a download that was stopped goes on.
    into = workspace() / "downloads" / "guides"
    report = fetch_articles(lacking, into, contact=contact, mirror=mirror, progress=progress)
    files = {name_key(file.stem): file for file in article_files(report.folder)}
    texts = {own: read_article(files[name_key(own)]) for own in lacking if name_key(own) in files}

    def change(guide: FieldGuide) -> FieldGuide:
        """The guide may have been edited meanwhile."""
        undescribed = (own for own in guide.species if own.name in texts and not own.description)
        return guide.adding(replace(own, description=texts[own.name]) for own in undescribed)

    encode_guide(change_guide(name, change), names=False, progress=progress)
    return [f"{finding.name}: {finding.reason}" for finding in report.findings]
