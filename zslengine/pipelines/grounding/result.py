"""All that the models make of one bird in a photo, and that as JSON. This imports no torch, so pages can hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from zslengine.birds.anatomy import BIRD
from zslengine.birds.marks.vocabulary import COLUMN_OF, SHOWN_FROM, TRAITS
from zslengine.birds.phrases.maps import BirdLooks, PhraseMap
from zslengine.birds.phrases.phrase import Phrase
from zslengine.birds.phrases.verdicts import verdicts
from zslengine.data.anatomy import is_present
from zslengine.guides.fusion import speaking_for
from zslengine.guides.ranking import NAMED_FROM, Status
from zslengine.methods.classification import Classification
from zslengine.methods.model import PointsAtPhrases
from zslengine.store.guides.catalogue import CUB

UNFAMILIAR = "This bird is unlike any known species."
WEB_TRAINED = (
    "Names are read by a model that learnt from named web photos, which is not zero-shot in the papers' sense."
)
# Their colours are listed even when they are too doubtful to be shown.
_ALWAYS_LISTED = (*BIRD.parts, "crown")


@dataclass(frozen=True)
class Grounding:
    """Positions are in pixels of the full-size photo."""

    size: tuple[int, int]
    birds: np.ndarray  # (birds found, 5) boxes and scores, clearest first
    chosen: int  # the one that the rest is about
    keypoints: np.ndarray  # (keypoints, 3)
    parts: np.ndarray  # (parts, 5)
    marks: np.ndarray  # (marks,) confidences, as captions would have them; zero for what is out of view
    table_marks: np.ndarray  # as the marks run gives them, which is how models of descriptions take them
    regions: np.ndarray  # (traits, 4)
    classification: Classification
    unfamiliar: bool
    article: str  # the class whose article gives the paper's ranking
    terms: list[dict[str, float]]  # that ranking, for each part
    phrases: dict[str, list[Phrase]]  # each class's description
    wholes: dict[str, np.ndarray]  # the whole bird's feature, by backbone
    text_features: np.ndarray  # the photo's vector, as the model that reads descriptions takes it
    reader: PointsAtPhrases
    looks: BirdLooks
    guide: str = CUB
    # For the likeliest species, each kind of evidence's log likelihood ratio. None where a run names the species.
    evidence: dict[str, float] | None = None

    @property
    def status(self) -> Status:
        best = self.classification.probabilities[self.classification.likeliest[0]]
        return "not listed" if self.unfamiliar else "named" if best >= NAMED_FROM else "doubtful"

    @property
    def named_by(self) -> list[str]:
        """The kinds of evidence that speak for the likeliest species, the strongest first."""
        if self.evidence is not None:
            return speaking_for(self.evidence)
        return ["attributes" if self.classification.unseen[self.classification.likeliest[0]] else "photos"]

    @property
    def box(self) -> np.ndarray:
        return self.birds[self.chosen, :4]

    def marks_of(self, part: str) -> list[dict[str, Any]]:
        """Each trait's likeliest answer, best first. Those that most birds share are left out."""
        named, common = [], self.reader.common_marks()
        for trait, region in zip(TRAITS, self.regions, strict=True):
            probabilities = self.marks[trait.columns]
            mark, score = trait.marks[int(probabilities.argmax())], float(probabilities.max())
            is_due = trait.kind == "colour" and trait.feature in _ALWAYS_LISTED
            if trait.part == part and (score >= SHOWN_FROM or (is_due and score)) and not common[COLUMN_OF[mark]]:
                where = {"score": round(score, 4), "box": _rounded(region, 1)}
                named.append({"phrase": mark.phrase, **mark._asdict(), **where})
        return sorted(named, key=lambda mark: -mark["score"])

    def judged(self, phrases: list[Phrase]) -> list[dict[str, Any]]:
        """Each distinct phrase, with what each of its parts in this photo says to it."""
        distinct = {(phrase.text.casefold(), phrase.plumage, phrase.negated): phrase for phrase in phrases}
        return [
            {"phrase": phrase.text, "plumage": phrase.plumage or None, "parts": verdicts(phrase, self.marks)}
            for phrase in distinct.values()
        ]

    def phrase_map(self, text: str) -> PhraseMap:
        """Its point is in pixels, and its heat covers `box`. A text that cannot be read raises a UserError."""
        found = self.reader.point_at(text, self.looks)
        x, y = self.box[:2] + np.multiply(found.point, self.box[2:] - self.box[:2])
        return found._replace(point=(float(x), float(y)))

    def phrases_at(self, x: float, y: float, count: int = 5) -> list[tuple[str, float]]:
        """Those that fit this pixel best, with the chance that each is true. There are none off the bird."""
        across, down = (np.array([x, y]) - self.box[:2]) / (self.box[2:] - self.box[:2])
        return self.reader.phrases_at(float(across), float(down), self.looks, count)

    @cached_property
    def phrases_by_patch(self) -> list[list[tuple[str, float]]]:
        """`phrases_at` the middle of each patch of `box`, row by row."""
        return self.reader.phrases_over(self.looks, 5)

    def report(self, phrases: Sequence[str] = ()) -> dict[str, Any]:
        """The object that `zsl ground --json` prints, less the file's name."""
        birds = [{"box": _rounded(bird[:4], 1), "score": round(float(bird[4]), 4)} for bird in self.birds]
        likeliest = self.classification.likeliest
        return {
            "size": list(self.size),
            "bird": birds[self.chosen],
            "keypoints": {
                name: _rounded(point[:2], 1) + _rounded(point[2:], 4)
                for name, point in zip(BIRD.keypoints, self.keypoints, strict=True)
            },
            "parts": {name: self._part(row) for row, name in enumerate(BIRD.parts)},
            "species": [self.classification.species(label) for label in likeliest],
            "unfamiliar": self.unfamiliar,
            "why": self.classification.why(*likeliest[:2]) if likeliest[1:] else None,
            "phrases": self.judged(self.phrases.get(self.classification.classes[likeliest[0]], [])),
            "article": self.article,
            "birds": birds,
            "guide": self.guide,
            "status": self.status,
            "unlisted": round(self.classification.unlisted, 4),
            "named_by": self.named_by,
            "evidence": self.evidence,
        } | ({"phrase_maps": list(map(self._mapped, phrases))} if phrases else {})

    def _mapped(self, text: str) -> dict[str, Any]:
        own = self.phrase_map(text)
        where = {"part": own.part, "point": _rounded(np.array(own.point), 1), "in_view": own.in_view}
        return {"phrase": text, "score": round(own.score, 4), **where, "unused": list(own.unused)}

    def _part(self, row: int) -> dict[str, Any] | None:
        box = self.parts[row]
        if not is_present(box):
            return None
        return {
            "box": _rounded(box[:4], 1),
            "score": round(float(box[4]), 4),
            "terms": [{"term": term, "score": float(f"{score:.4g}")} for term, score in self.terms[row].items()],
            "marks": self.marks_of(BIRD.parts[row]),
        }


def no_bird(size: tuple[int, int], phrases: Sequence[str] = ()) -> dict[str, Any]:
    empty: dict[str, Any] = {"size": list(size), "bird": None, "keypoints": {}, "parts": {}, "species": []}
    return empty | ({"phrase_maps": []} if phrases else {})


def warning(report: dict[str, Any]) -> str:
    """For a report whose bird is `unfamiliar`."""
    return UNFAMILIAR if report["guide"] == CUB else f"This bird fits no species of the guide {report['guide']}."


def shown_marks(part: dict[str, Any]) -> list[dict[str, Any]]:
    """Of a part in a report: colours, then patterns, then shapes."""
    return sorted((mark for mark in part["marks"] if mark["score"] >= SHOWN_FROM), key=lambda mark: mark["kind"])


def _rounded(values: np.ndarray, digits: int) -> list[float]:
    return [round(float(value), digits) for value in values]
