"""Store what a run keeps of the articles."""

from dataclasses import replace

import numpy as np

from zslengine.birds.marks.vocabulary import Mark
from zslengine.birds.phrases.class_texts import ClassTexts
from zslengine.birds.phrases.phrase import Phrase
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_terms, write_terms


def write_texts(run: RunFolder, texts: ClassTexts) -> None:
    write_terms(run, replace(texts.counts, weights=texts.counts.weights.astype(np.uint16)))
    write_phrases(run, texts.phrases)
    run.write_arrays("phrases", {"claims": texts.claims.astype(np.float16)})


def read_texts(run: RunFolder) -> ClassTexts:
    return ClassTexts(read_terms(run), read_phrases(run), run.read_arrays("phrases")["claims"].astype(np.float32))


def write_phrases(run: RunFolder, phrases: list[list[Phrase]]) -> None:
    """Each class's, less their cues. A phrase's marks are places in one shared list, which keeps the file small."""
    marks = sorted({mark for own in phrases for phrase in own for mark in phrase.marks})
    places = {mark: str(place) for place, mark in enumerate(marks)}

    def row(phrase: Phrase) -> list[object]:
        claimed = " ".join(places[mark] for mark in phrase.marks)
        return [phrase.text, phrase.start, phrase.end, claimed, phrase.negated, phrase.plumage, phrase.scope]

    run.write_json("phrases", {"marks": marks, "phrases": [list(map(row, own)) for own in phrases]})


def read_phrases(run: RunFolder) -> list[list[Phrase]]:
    stored = run.read_json("phrases")
    marks = [Mark(*mark) for mark in stored["marks"]]
    return [
        [
            Phrase(text, start, end, tuple(marks[int(place)] for place in claimed.split()), *rest)
            for text, start, end, claimed, *rest in own
        ]
        for own in stored["phrases"]
    ]
