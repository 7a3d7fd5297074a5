"""How well a reader does on the photos and captions of unseen classes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from zslengine.birds.anatomy import BIRD
from zslengine.birds.marks.vocabulary import FEATURES, SHOWN_FROM
from zslengine.birds.phrases.lexicon import PART_OF_WORD
from zslengine.birds.phrases.maps import BirdLooks
from zslengine.core.errors import UserError
from zslengine.core.metrics import percent
from zslengine.data.anatomy import to_relative
from zslengine.data.splits import Role
from zslengine.methods.reader.caption_colours import NOUNS, agreeing_colours, by_family, colours_of, written_colours
from zslengine.methods.reader.model import ReaderModel, species_scores
from zslengine.methods.reader.photos import first_of_each, seen_in
from zslengine.methods.reader.pointing.chunks import chunks
from zslengine.methods.trainer import Trainer

CAPTIONS_AT_ONCE = 1000
# A phrase is asked about if one photo in this many has it.
PHOTOS_A_USE = 200
NEAR = 0.15  # of the bird's longer side
_KEYPOINT_SITES = np.array([name.split()[-1].replace("beak", "bill") for name in BIRD.keypoints])

Captions = Sequence[Sequence[str]]


def caption_figures(trainer: Trainer, model: ReaderModel, captions: Captions, photos_per_class: int) -> dict[str, Any]:
    split, data = trainer.plan.split, trainer.plan.data()
    rows = split.rows(Role.TEST_UNSEEN)
    vectors, marks = (trainer.tables[name][rows] for name in ("features", "marks"))
    sample, views = first_of_each(split.labels[rows], photos_per_class), trainer.views()
    hits: list[tuple[str, bool]] = []
    shown, sampled = [], [captions[at] for at in sample]
    keypoints = to_relative(data.annotated_keypoints(), data.bird_boxes())[rows]
    for at, seen in zip(sample, seen_in(trainer, [views[row] for row in rows[sample]], "Pointing", 1), strict=True):
        looks = model.look(seen.images[0], seen.patches, seen.found, marks[at])
        shown.append(looks.marks)
        hits += pointing_hits(model, looks, captions[at], keypoints[at], seen.images[0].size)
    return {
        **species_figures(model, vectors, marks, split.labels[rows], captions),
        **link_figures(model, captions),
        "pointing": percent(np.array([hit for _, hit in hits], bool)),
        "pointing_by_place": {own: percent(np.array([hit for at, hit in hits if at == own], bool)) for own in FEATURES},
        "pointed_phrases": len(hits),
        **colour_figures(np.array(shown), sampled),
        "without_captions": colour_figures(marks[sample], sampled),
        "sampled_photos": len(sample),
    }


def species_figures(
    model: ReaderModel, vectors: np.ndarray, marks: np.ndarray, labels: np.ndarray, captions: Captions
) -> dict[str, Any]:
    """As `zsl describe` ranks the species. A caption that it refuses counts as wrong."""
    photos, texts = np.hstack(model.embed(vectors, marks)), [caption for own in captions for caption in own]
    species, labels = np.unique(labels, return_inverse=True)
    truth, ranks = np.repeat(labels, [len(own) for own in captions]), np.full(len(texts), np.inf)
    for start in range(0, len(texts), CAPTIONS_AT_ONCE):
        read = {}
        for at in range(len(texts))[start : start + CAPTIONS_AT_ONCE]:
            with suppress(UserError):
                read[at] = np.concatenate(model.describe(texts[at])[1:3], dtype=np.float32)
        scores = species_scores(np.reshape([*read.values()], (-1, photos.shape[1])) @ photos.T, labels, len(species))
        ranks[[*read]] = (scores >= scores[np.arange(len(read)), truth[[*read]]][:, None]).sum(axis=1)
    return {
        "caption_top1": percent(ranks <= 1),
        "caption_top5": percent(ranks <= 5),
        "captions_refused": percent(np.isinf(ranks)),
    }


def link_figures(model: ReaderModel, captions: Captions) -> dict[str, Any]:
    """Two words, the second for a part. The word list says which part is right, and the links never saw it."""
    uses = Counter(chunk for own in captions for chunk in {each for caption in own for each in chunks(caption)})
    asked = {
        " ".join(chunk): PART_OF_WORD[chunk[1]]
        for chunk, count in uses.items()
        if len(chunk) == 2 and chunk[1] in PART_OF_WORD and count >= len(captions) / PHOTOS_A_USE
    }
    links = model.links(asked)
    found = {phrase: links.parts[at] for phrase, at in zip(links.phrases, links.strengths.argmax(axis=0), strict=True)}
    right = np.array([found.get(phrase) == part for phrase, part in asked.items()], bool)
    return {"phrase_links": percent(right), "linked_phrases": len(asked)}


def pointing_hits(
    model: ReaderModel, looks: BirdLooks, captions: Sequence[str], keypoints: np.ndarray, size: tuple[int, int]
) -> Iterator[tuple[str, bool]]:
    """For each phrase of a photo's captions that ends in the name of a visible keypoint: its place, and if it hits."""
    for chunk in sorted({chunk for caption in captions for chunk in chunks(caption)}):
        if len(chunk) in (2, 3) and chunk[-1] in NOUNS and not PART_OF_WORD.keys() & chunk[:-1]:
            own = keypoints[(NOUNS[chunk[-1]] == _KEYPOINT_SITES) & (keypoints[:, 2] > 0), :2]
            if len(own):
                try:
                    distances = np.linalg.norm((own - model.point_at(" ".join(chunk), looks).point) * size, axis=1)
                    yield NOUNS[chunk[-1]], bool(distances.min() <= NEAR * max(size))
                except UserError:
                    yield NOUNS[chunk[-1]], False


def colour_figures(probabilities: np.ndarray, captions: Captions) -> dict[str, Any]:
    """Of each visible part's likeliest colour, and of those that are sure enough to be shown."""
    judged, agrees = agreeing_colours(np.array([written_colours(own) for own in captions]))
    families = by_family(colours_of(probabilities))
    right = np.take_along_axis(agrees, families.argmax(axis=2)[..., None], axis=2)[..., 0]
    judged &= families.any(axis=2)
    shown = families.max(axis=2) >= SHOWN_FROM
    return {
        "colour_agreement_with_captions": percent(right[judged]),
        "shown_colour_agreement": percent(right[judged & shown]),
        "colours_shown": percent(shown[judged]),
        "colour_agreement_by_place": {own: percent(right[judged[:, at], at]) for at, own in enumerate(FEATURES)},
    }
