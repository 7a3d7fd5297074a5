"""HTML for words marked in a text. Tints are see-through and the ink is the page's, so both themes work."""

from collections.abc import Iterable, Mapping
from html import escape

from zslengine.analysis.terms.mentions import word_spans
from zslengine.charts.style import ACCENT, PART_COLOURS


def marked_term(word: str, part: str | None) -> str:
    """In the colour of the part that the term was kept for, or struck out."""
    if part is None:
        return f'<s title="suppressed" style="opacity:.7">{escape(word)}</s>'
    colour = PART_COLOURS.get(part, ACCENT)
    style = f"color:inherit;background:{colour}38;border-bottom:2px solid {colour};border-radius:3px;padding:0 2px"
    return f'<mark title="{escape(part)}" style="{style}">{escape(word)}</mark>'


def marked_spans(text: str, spans: Iterable[tuple[int, int, str | None]]) -> str:
    """Each span has a start, an end and a part."""
    pieces, done = [], 0
    for start, end, part in spans:
        pieces += [escape(text[done:start]), marked_term(text[start:end], part)]
        done = end
    return "".join(pieces) + escape(text[done:])


def marked_article(article: str, part_of: Mapping[str, str | None]) -> str:
    return marked_spans(
        article, ((start, end, part_of[word]) for word, start, end in word_spans(article) if word in part_of)
    )
