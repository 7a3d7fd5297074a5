"""One species' terms: those that the model kept, those that it suppressed, and both in the article's text."""

from html import escape

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from widgets.common.tables import downloads
from widgets.terms.sources import articles_or_note
from zslengine.analysis.terms.connectivity import WORD_LISTS
from zslengine.analysis.terms.links import ArticleTerm, TermLinks
from zslengine.analysis.terms.mentions import sections, word_spans
from zslengine.charts.marked_text import marked_article, marked_term
from zslengine.store.run import RunFolder

HEIGHT = 400
KEPT_HELP = "Each term is listed under the part that it links to most strongly, strongest first."
SUPPRESSED_HELP = (
    "Training charges for every link, so terms that do not help lose them all. Those that this article uses often, "
    "and few others do, come first."
)


def kept_and_suppressed(
    run: RunFolder,
    lists: DeltaGenerator,
    page: DeltaGenerator,
    links: TermLinks,
    label: int | None,
    word_list: str | None,
) -> None:
    if label is None:
        lists.info(
            "Choose a species to see which terms of its article the model kept, and which it suppressed as no help.",
            icon=":material/arrow_upward:",
        )
        return
    every = links.article_terms(label)
    terms = [each for each in every if not word_list or each.term in WORD_LISTS[word_list]]
    if not terms:
        lists.info("This article has no term of that word list. Clear **Only**, or choose another species.")
        return
    with lists:
        _lists(links.parts, terms)
        visual, other = ([each for each in every if each.is_visual == wanted] for wanted in (True, False))
        st.caption(f"The model kept {_kept(visual)} visual terms (by a word list), and {_kept(other)} others.")
        downloads(_table(terms), "article-terms")
    with page:
        st.markdown(
            "**In the article**", help="Unmarked words are too common or too rare to be terms, or are filtered."
        )
        if articles := articles_or_note(run, links.text.classes, "Marking the text"):
            present = {word for word, _, _ in word_spans(articles[label])}
            if lacking := sum(each.term not in present for each in every):
                st.caption(f"This is not the text that the run learnt from: it lacks {lacking:,} of those terms.")
            part_of = {each.term: each.part for each in terms}
            blocks = (
                _block(f"<b>{marked_article(title, part_of)}</b> {marked_article(body, part_of)}")
                for title, body in sections(articles[label])
            )
            st.container(height=HEIGHT, border=True, key="article").html("".join(blocks))


def _lists(parts: list[str], terms: list[ArticleTerm]) -> None:
    suppressed = [each.term for each in terms if each.part is None]
    left, right = st.columns(2, gap="xsmall")
    left.markdown(f"**Kept: {len(terms) - len(suppressed):,}**", help=KEPT_HELP)
    by_part = {part: [marked_term(each.term, part) for each in terms if each.part == part] for part in parts}
    kept = "".join(_block(f"<b>{part}</b> {' '.join(own)}") for part, own in by_part.items() if own)
    left.container(height=HEIGHT, border=True, key="kept").html(kept or _block("None"))
    right.markdown(f"**Suppressed: {len(suppressed):,}**", help=SUPPRESSED_HELP)
    right.container(height=HEIGHT, border=True, key="suppressed").html(_block(escape(", ".join(suppressed)) or "None"))


def _kept(terms: list[ArticleTerm]) -> str:
    return f"{sum(each.part is not None for each in terms):,} of {len(terms):,}"


def _block(content: str) -> str:
    return f'<p style="font-size:.875rem;line-height:1.7;margin-bottom:.5rem;overflow-wrap:anywhere">{content}</p>'


def _table(terms: list[ArticleTerm]) -> pd.DataFrame:
    rows = [(each.term, "kept" if each.part else "suppressed", each.part or "", 100 * each.weight) for each in terms]
    return pd.DataFrame(rows, columns=["Term", "Fate", "Strongest part", "TF-IDF x 100"])
