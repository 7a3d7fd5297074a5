"""Judge from its opening what a page is about."""

import re

from zslengine.data.downloads.wikipedia import Page

_RANK = r"(?:genus|genera|(?:sub|super)?family|order|tribe|group|clade|species complex)"
_BIRD = re.compile(r"birds?\b|\b(?:passerine|avian|plumage|feathers?|beak|nests?|warblers?|ducks?)\b", re.I)
_OPENING_CHARACTERS = 1500


def is_list_of_meanings(page: Page) -> bool:
    """Wikipedia does not mark its lists of animals with one common name as disambiguation pages."""
    return (
        page.is_disambiguation
        or "same common name" in page.description
        or bool(re.search(r"\b(?:may|can) refer to\b|\bcommon name (?:for|of) several\b", _first_sentence(page)))
    )


def is_about_a_group(page: Page) -> bool:
    if re.match(r"(?:sub)?species of", page.description, re.I):
        return False
    if re.match(rf"(?:\w+ )?{_RANK} of", page.description, re.I):
        return True
    sentence = _first_sentence(page)
    has_binomial = re.search(r"\([A-Z][a-z]+ [a-z]+", sentence)
    return not has_binomial and bool(re.search(rf"\b(?:are|{_RANK})\b", sentence))


def is_about_birds(page: Page) -> bool:
    if _BIRD.search(page.description):
        return True
    if page.description and not re.search(rf"species|\b{_RANK} of", page.description, re.I):
        return False  # a team or a ship that is named after a bird will mention it
    # Some articles say only "gull" or "sparrow" until well past their opening.
    return bool(_BIRD.search(page.text[:_OPENING_CHARACTERS])) or len(_BIRD.findall(page.text)) >= 3


def _first_sentence(page: Page) -> str:
    return re.split(r"(?<=[a-z)])\.\s|\n", page.text.strip(), maxsplit=1)[0]
