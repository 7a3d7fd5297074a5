"""The learnt reader on unseen classes: against their photos' captions, and from their articles."""

from dataclasses import replace
from pathlib import Path

from benchmarks.lab import Lab
from benchmarks.markdown import spread, table
from benchmarks.own_tables import TEXT_SPLITS
from zslengine.analysis.terms.learnt import BodyWords, body_words, learnt_body_words
from zslengine.analysis.terms.links import TermLinks
from zslengine.core.files import digest_values
from zslengine.core.workspace import workspace
from zslengine.data.benchmarks.classes import UNSEEN_CLASSES
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.dataset import class_number
from zslengine.methods.model import PointsAtPhrases
from zslengine.methods.registry import model_of
from zslengine.store.catalogue import BUILT_IN, built_in


def captions(lab: Lab) -> list[str]:
    inputs = {"captions": lab.captions, "corpus": lab.corpus, "more_species": lab.more_species}
    control = lab.run("reader", "ps", {"control": ["shuffled"]}, features=BUILT_IN["detector"], **inputs)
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
    inputs = {"captions": lab.captions, "corpus": lab.corpus, "more_species": lab.more_species}
    rows = {
        "Reader, with captions, the corpus and further species": ("reader", inputs),
        "Terms and phrases": ("phrases", {}),
    }
    labs = {split: replace(lab, data=_trimmed(lab, split)) for split in TEXT_SPLITS}
    cells = [
        [
            name,
            *(
                spread([own.run(method, split, {}, articles=lab.articles, **given)], "zsl")
                for split, own in labs.items()
            ),
        ]
        for name, (method, given) in rows.items()
    ]
    photos = f"the first {lab.seen_photos} photos" if lab.seen_photos else "all photos"
    return [
        table(f"Recognition from articles, inductive, seed 0; {photos} of each seen class", ["", "SCS", "SCE"], cells)
    ]


def _share(words: BodyWords) -> str:
    return f"{len(words.right)} of {len(words.right) + len(words.wrong)}"


def _trimmed(lab: Lab, split: str) -> Path:
    """CUB in links, with every unseen photo and the first few of each seen class."""
    if lab.seen_photos is None:
        return lab.data
    cub = read_cub(lab.data)
    folder = workspace() / "trimmed" / f"{split}-{lab.seen_photos}-{digest_values(str(cub.folder))[:8]}"
    links = {folder / entry.name: entry for entry in cub.folder.iterdir() if entry != cub.images}
    for label, name in enumerate(cub.classes):
        count = None if class_number(name) in UNSEEN_CLASSES["CUB"][split] else lab.seen_photos
        links |= {
            folder / "images" / cub.paths[row]: cub.file(row) for row in (cub.labels == label).nonzero()[0][:count]
        }
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(target)
    return folder
