"""Find the phrases of a description that say how the bird looks, and the field marks that they claim."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from zslengine.birds.marks.vocabulary import COLUMN_OF, MARKS, Mark
from zslengine.birds.phrases import lexicon
from zslengine.birds.phrases.claims import claimed_marks
from zslengine.birds.phrases.context import about_others, is_about_eggs, plumage_after, plumages
from zslengine.birds.phrases.lexicon import WHOLE_BIRD, BodyArea
from zslengine.birds.phrases.phrase import Phrase, Plumage, Scope
from zslengine.birds.phrases.tagging import Word, sentences
from zslengine.core.errors import UserError

LONGEST_TEXT = 64
MAX_CHARACTERS = 50_000

# Patterns over the tags of tagging.py. Every repeat is bounded, so reading takes linear time.
_WORDS = "[cpsm](?:[&,]{0,2}[cpsm]){0,9}"
_NOUN = "n{1,2}f?"
_LIST = f"{_NOUN}(?:[&,]{{1,2}}t?{_NOUN}){{0,5}}"
_ENDED = "(?![cpsmdebx]|n(?!:))"
_ON = f"(?P<on>[oa])t?m?(?:[nd]ot?)??(?P<places>{_LIST})(?![nf]|[v:])"
_FORMS = {
    # black streaks on the breast
    "detail on": f"(?P<words>{_WORDS})?f?(?P<details>d{{1,2}}){_ON}",
    # its wings and tail are blue; breast: red
    "part is": f"(?P<before>[sm](?:,?[sm]){{0,2}})?(?P<places>{_NOUN}(?:[&,]{{1,2}}(?(before)|t?){_NOUN}){{0,5}})"
    "(?:ot?u?[wb])?(?:m?[v:]{1,2})?(?P<no>!)?"
    f"(?:(?<=[v!])tu?)?(?P<words>{_WORDS}){_ENDED}(?:a[&,]{{1,2}}{_WORDS}a)?",
    # black wings and tail; a white throat patch
    "part": f"(?P<words>{_WORDS})?(?P<places>{_NOUN}(?:[&,]{{1,2}}{_NOUN}(?![v:n]|{_WORDS}{_ENDED})){{0,5}})"
    "(?P<details>d{1,2})?(?![bx])",
    # red-breasted, but not the red-breasted merganser
    "having": f"(?P<words>{_WORDS})?(?P<places>e)(?![ux]|[&,cpsme]{{0,8}}u?b)",
    # olive above
    "side": f"(?P<words>{_WORDS}),?(?P<places>a)(?![tn])",
    # brown on the upperparts
    "on": f"(?P<words>{_WORDS})f?{_ON}",
    # with white tips
    "detail": f"(?P<words>{_WORDS})?f?(?P<details>d{{1,2}})",
    # heavily streaked with black
    "patterned": "(?P<words>m?p)hm?c(?![cpsmnd])",
    # the male is bright red
    "bird is": f"(?:[wb](?:ot?[uw]{{1,2}})?m?[v:]{{1,2}}|^v)(?P<no>!)?(?:tu?)?(?P<words>{_WORDS}){_ENDED}"
    "(?!w|a(?![tn])|f?ot?m?n)",
    # an all-black bird; a small brown sparrow; mostly black with a red crest
    "bird": f"(?P<words>{_WORDS})u?w|(?<=t)(?P<named>m,?{_WORDS})b|^t?(?P<alone>{_WORDS})f?(?=h|,t|$)",
}
_PATTERNS = {form: re.compile(pattern) for form, pattern in _FORMS.items()}
_OPENING = re.compile("[cpsmndewbvt]")
_NEGATION = re.compile("![htmu]?[htm]{0,2}$")
_PART_OF = re.compile("[dnu][oa]t$")
_SCOPES: tuple[Scope, ...] = ("part", "region", "bird", "detail")

_SCOPE_WEIGHTS = {"part": 1.0, "region": 0.7, "bird": 0.5, "detail": 0.3}
_PLUMAGE_WEIGHTS = {"": 1.0, "male": 1.0, "female": 0.5, "non-breeding": 0.4, "young": 0.2}


def visual_phrases(text: str) -> list[Phrase]:
    """In reading order."""
    phrases: list[Phrase] = []
    plumage: Plumage = ""
    of_eggs = False
    for number, words in enumerate(sentences(text)):
        worn = plumages(words, plumage)
        plumage = worn[-1] if len(set(worn) - {""}) == 1 else ""
        found = list(_read_sentence(text, words, worn, opens_text=number == 0))
        if of_eggs and words[0].text in ("they", "it"):
            found = [phrase for phrase in found if phrase.scope != "bird"]
        else:
            of_eggs = is_about_eggs(words)
        phrases += found
    return phrases


def check_description(text: str) -> None:
    """For a text that was typed, where an article is taken as it comes."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The description is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    if not visual_phrases(text):
        raise UserError(
            "The text has nothing visual in it. In English, give a part's colour, pattern or shape, "
            "as in: yellow breast, streaked wings, hooked bill."
        )


def claims(phrases: Sequence[Phrase]) -> np.ndarray:
    """(marks,): each mark's strongest claim less its strongest denial, from -1 to 1."""
    strongest = np.zeros((2, len(MARKS)), np.float32)
    mentions: dict[tuple[str, str], int] = {}
    for phrase in phrases:
        weight = _SCOPE_WEIGHTS[phrase.scope] * _PLUMAGE_WEIGHTS[phrase.plumage]
        for mark in phrase.marks:
            # Articles describe the typical bird first, and its variants and look-alikes later.
            lateness = 0.5 + 0.5 * 0.7 ** mentions.get(mark[:2], 0)
            at = int(phrase.negated), COLUMN_OF[mark]
            strongest[at] = max(strongest[at], weight * lateness)
        if phrase.scope in ("part", "region") and phrase.plumage in ("", "male"):
            mentions |= {mark[:2]: mentions.get(mark[:2], 0) + 1 for mark in phrase.marks}
    return strongest[0] - strongest[1]


def _read_sentence(text: str, words: list[Word], worn: list[Plumage], opens_text: bool) -> Iterator[Phrase]:
    tags = "".join(word.tag for word in words)
    others = about_others(words)
    places: list[BodyArea] = []
    last_end, denial = -9, ""
    for form, match in _matches(tags):
        first, end = match.span()
        group = {name: words[slice(*match.span(name))] for name, found in match.groupdict().items() if found}
        if "named" in group and words[first - 1].text not in ("a", "an"):
            continue
        if "alone" in group and end == len(words) and not opens_text:
            continue  # more likely an author's name
        follows_on = first - last_end <= 3 and bool(re.fullmatch("[h&,!t]*", tags[last_end:first]))
        places = _places(form, group, places if follows_on else [])
        # In "the edge of the wing is white", the wing is not white.
        partly = form == "on" or (form == "part is" and bool(_PART_OF.search(tags, max(first - 3, 0), first)))
        describing = [word for name in ("before", "words", "named", "alone") for word in group.get(name, [])]
        marks, scope = _claimed(describing, places, group.get("details", []), partly)

        negation = _NEGATION.search(tags, max(first - 4, 0), first)
        carried = follows_on and denial and _denial_goes_on(denial, words[last_end:first])
        denial = words[negation.start()].text if negation else denial if carried else ""
        last_end = end
        if marks and not others[first]:
            start, stop = words[negation.start() if negation else first].start, words[end - 1].end
            shown = ("no " if denial and not negation else "") + text[start:stop]
            plumage = plumage_after(words[end : end + 4], worn[end - 1])
            yield Phrase(_tidy(shown), start, stop, marks, bool(denial) or "no" in group, plumage, scope)


def _matches(tags: str) -> Iterator[tuple[str, re.Match[str]]]:
    at = 0
    while opening := _OPENING.search(tags, at):
        at = opening.start() + 1
        for form, pattern in _PATTERNS.items():
            if match := pattern.match(tags, opening.start()):
                yield form, match
                at = match.end()
                break


def _places(form: str, group: dict[str, list[Word]], previous: list[BodyArea]) -> list[BodyArea]:
    if form in ("bird", "bird is"):
        return [WHOLE_BIRD]
    if form in ("detail", "patterned"):
        return [place._replace(pattern="") for place in previous if place.features]
    table = {"having": lexicon.HAVING, "side": lexicon.SIDES}.get(form, lexicon.PLACES)
    nouns = group["places"]
    places = [table[word.text] for word in nouns if word.text in table]
    if "on" in group and places[0].features == ("eye",):
        return [BodyArea((), pattern=lexicon.BY_THE_EYE.get(group["on"][0].text, "")), *places[1:]]
    # "White head, rump and tail" must not make the whole back white.
    if any(place.features and place.scope != "detail" for place in places):
        return [place for place in places if place.scope != "detail" or place.pattern]
    return places


def _claimed(
    describing: list[Word], places: list[BodyArea], details: list[Word], partly: bool
) -> tuple[tuple[Mark, ...], Scope]:
    marks: list[Mark] = []
    scopes = set()
    for place in places:
        if found := claimed_marks(describing, place, details):
            marks += found
            small = (details or (partly and place.scope == "part")) and any(mark.kind == "colour" for mark in found)
            scopes.add("detail" if small else place.scope)
    return tuple(dict.fromkeys(marks)), min(scopes, key=_SCOPES.index, default="part")


def _denial_goes_on(denial: str, between: list[Word]) -> bool:
    """As in "no crest or mask" and "lacks the cap and the bib", but not "no crest and a red breast"."""
    said = {word.text for word in between}
    return bool(said & {"or", "nor"}) or (denial.startswith("lack") and said <= {"and", "the", ","})


def _tidy(text: str) -> str:
    return textwrap.shorten(" ".join(text.split()).replace(" ,", ","), LONGEST_TEXT, placeholder="…")
