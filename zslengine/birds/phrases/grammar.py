"""Tie each describing word of a sentence to the places that it describes. This knows words only by their kinds.

A sentence is cut into runs: looks ("dark brown"), nouns ("white *throat patch*") and single small words. Each look then
goes to the first of these owners that it has:

1. its subject: "the wings and tail are blue", "throat white"
2. the nouns after it: "black wings and tail", "olive above"
3. the places that it is on: "black streaks on the breast"
4. for a marking, the places last named: "a white breast with black streaks"
5. the whole bird: "it was bright yellow", "red all over", "blue feathers"
"""

from collections.abc import Sequence
from typing import NamedTuple

from zslengine.birds.phrases.words import UNKNOWN, Word

NOUNS = ("place", "marking", "bird")
JOINS = ("and", ",")
LONGEST_LIST = 8  # with this and the next, reading takes linear time
LONGEST_GAP = 4  # between a subject and its look, or a denial and its phrase


class Stretch(NamedTuple):
    kind: str  # "look", "noun", "side", or the kind of its one word
    words: list[Word]
    after_article: bool = False
    partly: bool = False  # "the edge of the wing" is not the wing

    def having(self, kind: str) -> list[Word]:
        return [word for word in self.words if word.kind == kind]


class Binding(NamedTuple):
    looks: list[Word]
    places: list[Word]  # none for the whole bird
    markings: list[Word]
    partly: bool  # the look covers only some of each place
    start: int  # in characters
    end: int
    negated: bool = False
    guessed: bool = False  # no place was named with it
    on: str = ""  # the word that leads to its places, such as "over"


def bindings(words: Sequence[Word]) -> list[Binding]:
    return _Sentence(_runs(words)).read()


def _runs(words: Sequence[Word]) -> list[Stretch]:
    runs: list[Stretch] = []
    after_article = False
    for word in words:
        if word.kind == "the":
            after_article = True
            continue
        kind = "noun" if word.kind in NOUNS else "look" if word.kind == "very" else word.kind
        if word.kind == "place" and len(runs) > 1 and runs[-1].kind == "of" and runs[-2].kind in ("noun", UNKNOWN):
            piece = runs[-2]
            piece_words = [each._replace(kind=UNKNOWN) for each in piece.words]
            runs[-2:] = [Stretch("noun", [*piece_words, word], piece.after_article, not piece.having("bird"))]
        elif runs and kind == runs[-1].kind and kind in ("look", "noun") and not after_article:
            runs[-1].words.append(word)
        else:
            runs.append(Stretch(kind, [word], after_article))
        after_article = False
    return runs


class _Sentence:
    def __init__(self, runs: list[Stretch]) -> None:
        self.runs = runs
        self.found: list[Binding] = []
        self.taken: set[int] = set()  # nouns that a look before them has described

    def kind(self, at: int) -> str:
        return self.runs[at].kind if 0 <= at < len(self.runs) else "break"

    def is_place(self, at: int) -> bool:
        return self.kind(at) == "noun" and bool(self.runs[at].having("place"))

    def read(self) -> list[Binding]:
        at = 0
        while at < len(self.runs):
            if self.kind(at) == "look":
                at = self.read_look(at)
                continue
            if self.kind(at) == "noun" and at not in self.taken and not self.is_subject(at):
                self.bind_to_nouns(at, at)  # "lacks a crest" has no look
            at += 1
        return self.found

    def read_look(self, first: int) -> int:
        """Returns where to go on."""
        stops = self.look_stops(first)
        stop, subject = stops[-1], self.subject_of(first)
        has_noun = self.kind(stop) == "side" or (self.kind(stop) == "noun" and not self.runs[stop].after_article)
        if has_noun and len(stops) > 1 and (subject or self.kind(first - 1) == "is") and self.is_place(stop):
            stop, has_noun = stops[-2], False  # "the tail is black, white belly"
        is_free = bool(subject) and (subject[0] not in self.taken or self.kind(first - 1) == "is")
        needs_look = has_noun and self.is_place(stop) and self.kind(stop + 1) not in ("look", "is")
        if subject and not needs_look and (not has_noun or (is_free and not self.runs[stop].having("marking"))):
            self.add(first, stop, subject, min(subject), stop)
            return stop
        if has_noun:
            self.bind_to_nouns(first, stop)
        elif places := self.places_on(stop):
            self.add(first, stop, places, first, places[-1] + 1, partly=True)
        elif self.describes_bird(first, stop):
            self.add(first, stop, [], first, stop)
        return stop

    def look_stops(self, first: int) -> list[int]:
        """Where each look of a list such as "long, black and white" or "streaked with black" ends."""
        stops = [first + 1]
        while len(stops) < LONGEST_LIST:
            at = stops[-1]
            if self.kind(at) == "with" and self.runs[at - 1].words[-1].text.endswith("ed"):
                at += self.kind(at + 2) != "noun"
            while self.kind(at) in JOINS and at < stops[-1] + 2:
                at += 1
            if at == stops[-1] or self.kind(at) != "look" or self.runs[at].after_article:
                break
            stops.append(at + 1)
        return stops

    def listed(self, first: int, step: int) -> list[int]:
        """The places of a list such as "crown, nape and throat", from one end."""
        places = [first]
        while len(places) < LONGEST_LIST:
            at = places[-1] + step
            while self.kind(at) in JOINS and abs(at - places[-1]) <= 2:
                at += step
            if at == places[-1] + step or not self.is_place(at) or at in self.taken:
                break
            places.append(at)
        return places

    def subject_of(self, look: int) -> list[int]:
        """Nearest first."""
        at = look - 1
        while at > look - LONGEST_GAP and self.kind(at) in ("not", "of", "on", UNKNOWN):
            at -= 1
        if self.kind(at) != "is":
            at = look - 1 - (self.kind(look - 1) == "not")
            return self.listed(at, -1) if self.is_place(at) and not self.runs[look].after_article else []
        while self.kind(at) in ("is", "that", "not") and at > look - 2 * LONGEST_GAP:
            at -= 1
        at -= self.kind(at) == "," and self.kind(at + 1) == "that"
        if not self.is_place(at):
            return []
        return [at] if "that" in (self.kind(at + 1), self.kind(at + 2)) else self.listed(at, -1)

    def is_subject(self, noun: int) -> bool:
        """Of a look further on."""
        after = self.listed(noun, 1)[-1] + 1
        if self.kind(after) == "look":
            return not self.runs[after].after_article and self.kind(self.look_stops(after)[-1]) != "noun"
        return self.kind(after) == "is"

    def places_on(self, at: int) -> list[int]:
        if self.kind(at) not in ("on", "side"):
            return []
        at += 1 + (self.kind(at + 1) == "look" and self.is_place(at + 2))
        if not self.is_place(at):
            return []
        return [at] if self.is_subject(at) else self.listed(at, 1)

    def bind_to_nouns(self, first: int, noun: int) -> None:
        """The look, if there is one, runs from `first` up to the noun."""
        run = self.runs[noun]
        if run.kind == "side" and self.is_place(noun + 1):  # "white above the eye"
            self.add(first, noun, [noun + 1], first, noun + 2, partly=True)
        elif run.kind == "side" or self.is_place(noun):
            if run.words[-1].text.endswith("ed") and self.kind(noun + 1) == UNKNOWN:
                self.taken.add(noun)  # a name, such as "red-tailed hawk"
                return
            places = [noun] if first == noun or self.is_subject(noun) else self.listed(noun, 1)
            places = places[:1] + [at for at in places[1:] if not self.runs[at].after_article]
            self.add(first, noun, places, first, places[-1] + 1)
        elif places := self.places_on(noun + 1):
            self.add(first, noun, [noun, *places], first, places[-1] + 1, partly=True)
        elif first < noun or run.having("marking"):
            self.add(first, noun, [noun], first, noun + 1)

    def describes_bird(self, first: int, stop: int) -> bool:
        """Not in "black spruce", "by the Red River" or "darker than brown"."""
        before = first - 1 - (self.kind(first - 1) == "not")
        has_other_subject = self.kind(before) == "is" and self.kind(before - 1) in (UNKNOWN, "that")
        # "The cardinal is red", but not "the skin and cere are yellow".
        if has_other_subject and any(run.kind != UNKNOWN for run in self.runs[max(before - LONGEST_LIST, 0) : before]):
            return False
        opens = self.kind(before) in ("is", "it") or first == 0
        if self.kind(stop) == "and" and self.runs[first].after_article:  # "the black and the surf scoter"
            return False
        if self.kind(stop) == UNKNOWN:  # "a small black finch"
            return opens and self.runs[first].after_article and not self.runs[stop].words[0].hyphenated
        return opens or (self.kind(first - 1) in JOINS and self.kind(stop) in (",", "break", "with"))

    def add(self, first: int, stop: int, nouns: list[int], start: int, end: int, *, partly: bool = False) -> None:
        """The look is the runs from `first` to `stop`, and the phrase those from `start` to `end`."""
        self.taken.update(nouns if first < stop else ())
        runs = [self.runs[at] for at in sorted(nouns)]
        looks = [word for run in self.runs[first:stop] for word in run.words]
        # Of "wing tip feathers" or "throat patch", the last place counts.
        places = [(run.having("place") or run.words)[-1] for run in runs if run.kind == "side" or run.having("place")]
        markings = runs[0].having("marking") if runs else []
        guessed = not places
        if guessed and markings:
            places = self.found[-1].places if self.found else []
        partly |= any(run.partly for run in runs)
        denial = self.denial(start, first)
        opening = self.runs[start if denial is None else min(start, denial)].words[0]
        negated = denial is not None or self.denial_goes_on(start)
        span = opening.start, self.runs[end - 1].words[-1].end
        on = next((run.words[0].text for run in self.runs[stop : end - 1] if run.kind in ("on", "side")), "")
        self.found.append(Binding(looks, places, markings, partly, *span, negated, guessed, on))

    def denial(self, start: int, look: int) -> int | None:
        """Where it is, as in "the breast is not streaked" or "doesn't have a mask"."""
        before = start - 1 - (self.kind(start - 1) in ("with", UNKNOWN))
        return next((at for at in (*range(start, look), start - 1, before) if self.kind(at) == "not"), None)

    def denial_goes_on(self, start: int) -> bool:
        """As in "no crest or mask" and "lacks the cap and the bib", but not "no crest and a red breast"."""
        if not (self.found and self.found[-1].negated and self.kind(start - 1) == "and"):
            return False
        earlier = self.runs[max(start - 3 * LONGEST_GAP, 0) : start]
        lacks = any(run.words[0].text.startswith("lack") for run in earlier)
        return lacks or self.runs[start - 1].words[0].text in ("or", "nor")
