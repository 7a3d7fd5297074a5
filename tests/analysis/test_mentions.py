from zslengine.analysis.terms.mentions import LONGEST_SENTENCE, mentions, sections
from zslengine.charts.marked_text import marked_article


def test_sentences_that_describe_the_part_come_first():
    articles = ["It eats Red berries. It is reddish.", "== Looks ==\nC. rubra is 2.4 m , with a red breast . It sings."]
    found = mentions("red", "breast", articles, order=[0, 1])
    assert [(each.label, each.sentence, each.describes_part) for each in found] == [
        (1, "C. rubra is 2.4 m, with a red breast.", True),
        (0, "It eats Red berries.", False),
    ]
    assert [each.label for each in mentions("red", "tail", articles, order=[0, 1])] == [0, 1]


def test_a_term_is_found_whatever_its_accents_and_a_long_sentence_is_cut_around_it():
    (found,) = mentions("yucatan", "head", ["\u0130t flies " + "far " * 200 + "to Yucat\u00e1n " + "and on " * 99], [0])
    assert [found.sentence[start:end] for start, end in found.spans] == ["Yucat\u00e1n"]
    assert len(found.sentence) <= LONGEST_SENTENCE + 2


def test_sections():
    article = "A bird .\n\n== Looks ==\n=== Male ===\nRed."
    assert sections(article) == [("", "A bird."), ("Male", "Red.")]


def test_a_marked_article_stays_text():
    html = marked_article("<img src=x> Red & redder wing", {"red": "head", "img": None})
    assert html.startswith("&lt;<s ")
    assert html.endswith(">Red</mark> &amp; redder wing")
