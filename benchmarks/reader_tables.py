"""The learnt reader on unseen classes: against their photos' captions, and from their articles."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.lab import Lab
from benchmarks.markdown import spread, table
from benchmarks.own_tables import TEXT_SPLITS
from zslengine.analysis.terms.learnt import BodyWords, body_words, learnt_body_words
from zslengine.analysis.terms.links import TermLinks
from zslengine.core.files import digest_values
from zslengine.core.workspace import workspace
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.splits import Role
from zslengine.methods.model import PointsAtPhrases
from zslengine.methods.reader.photos import first_of_each
from zslengine.methods.registry import model_of
from zslengine.store.catalogue import BUILT_IN, built_in
from zslengine.store.tables import read_split

# Patches take most of the time, and bear only on pointing and on which words are places.
FEW_PATCHES: dict[str, list[Any]] = {"photos_per_class": [5]}


def captions(lab: Lab) -> list[str]:
    inputs: dict[str, Any] = {"captions": lab.captions, "articles": lab.articles, "features": BUILT_IN["detector"]}
    control = lab.run("reader", "ps", FEW_PATCHES | {"control": ["shuffled"], "text_encoder": ["none"]}, **inputs)
    runs = [reader := built_in("reader"), control]
    links, pointed, photos = (reader.metrics[key] for key in ("linked_phrases", "pointed_phrases", "sampled_photos"))
    figures = {
        "One caption picks its species among 50: top-1": "caption_top1",
        "The same: top-5": "caption_top5",
        "Captions refused as not visual": "captions_refused",
        f"A phrase links most to its own part ({links} phrases)": "phrase_links",
        f"A part's phrase points near its keypoint ({pointed:,} phrases)": "pointing",
        "A part's likeliest colour agrees with the photo's captions": "colour_agreement_with_captions",
        "The same, of the colours that are sure enough to be shown": "shown_colour_agreement",
        "Colours that are shown": "colours_shown",
    }
    rows = [[name, *(spread([run], key) for run in runs), "-"] for name, key in figures.items()]
    for row, key in zip(rows, figures.values(), strict=True):
        if key in reader.metrics["without_captions"]:
            row[-1] = spread([reader], "without_captions", key)
    words = [learnt_body_words(model_of(run, PointsAtPhrases)) for run in runs]
    words.append(body_words(TermLinks.of(built_in("pzsc"))))
    rows.append(["Body words that reach their own part", *map(_share, words)])
    title = f"The reader on the Proposed Split, seed 0; pointing and colours on {photos:,} photos"
    return [table(title, ["", "with captions (built in)", "control: captions shuffled", "without captions"], rows)]


def articles(lab: Lab) -> list[str]:
    lab = replace(lab, data=_trimmed(lab))
    inputs: dict[str, Any] = {
        "articles": lab.articles,
        "captions": lab.captions,
        "corpus": lab.corpus,
        "more_species": lab.more_species,
    }
    runs = {
        "Reader, with captions, the corpus and further species": [
            lab.run("reader", split, FEW_PATCHES, **inputs) for split in TEXT_SPLITS
        ],
        "Terms and phrases, on the same photos": [
            lab.run("phrases", split, {}, articles=lab.articles) for split in TEXT_SPLITS
        ],
    }
    photos = f"{lab.reader_photos} photos of each class" if lab.reader_photos else "all photos"
    rows = [[name, *(spread([run], "zsl") for run in own)] for name, own in runs.items()]
    return [table(f"Recognition from the papers' articles, inductive, seed 0, on {photos}", ["", "SCS", "SCE"], rows)]


def _share(words: BodyWords) -> str:
    return f"{len(words.right)} of {len(words.right) + len(words.wrong)}"


def _trimmed(lab: Lab) -> Path:
    """CUB in links: the first few photos of each class that are not among the Proposed Split's seen test photos."""
    if lab.reader_photos is None:
        return lab.data
    cub, split = read_cub(lab.data), read_split(built_in("detector"))
    rows = split.rows(Role.TRAIN, Role.TEST_UNSEEN)
    paths = [split.paths[row] for row in rows[first_of_each(split.labels[rows], lab.reader_photos)]]
    folder = workspace() / "trimmed" / f"{lab.reader_photos}-{digest_values(str(cub.folder))[:8]}"
    tables = [entry.name for entry in cub.folder.iterdir() if entry != cub.images]
    for name in (*tables, *(f"images/{path}" for path in paths)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not (folder / name).exists():
            (folder / name).symlink_to(cub.folder / name)
    return folder
