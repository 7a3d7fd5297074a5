import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from tests.support.pages import chart, choose, enter, open_tab, rows_of, settled, too_wide
from zslengine.analysis.terms.learnt import body_words, learnt_body_words
from zslengine.analysis.terms.links import TermLinks
from zslengine.birds.anatomy import ALL_PARTS
from zslengine.birds.phrases.lexicon import VISUAL_WORDS
from zslengine.core.sources import remember_source
from zslengine.methods.model import PointsAtPhrases
from zslengine.methods.registry import model_of
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_terms


def rows(page):
    settled(page)
    return chart(page, "heatmap").locator("g.ytick").all_text_contents()


def click_cell(page, term, part, heatmap="heatmap"):
    """Off its centre, as people do."""
    settled(page)
    row = chart(page, heatmap).locator("g.ytick").get_by_text(term, exact=True).bounding_box()
    column = chart(page, heatmap).locator("g.xtick").get_by_text(part, exact=True).bounding_box()
    x, y = column["x"] + column["width"] / 2 + 15, row["y"] + row["height"] / 2 + 4
    page.mouse.move(x, y, steps=2)
    expect(page.locator(".hovertext")).to_contain_text(f"{term} and {part}")
    page.mouse.click(x, y)
    expect(
        page.get_by_text(re.compile(f"{part.capitalize()} crops that (respond most to|show) “{term}”"))
    ).to_be_visible()


def test_a_click_shows_crops_and_sentences_and_a_link_brings_them_back(
    page, other_page, start_app, real_data, screenshot
):
    remember_source("data", real_data / "cub-crops")
    remember_source("articles", real_data / "wikipedia/world")
    page.goto(start_app()[1] + "/terms?only=Visual+terms")
    expect(chart(page, "heatmap").locator("g.ytick")).to_have_count(21)
    expect(page.get_by_text("fixed word list")).to_be_visible()
    grouped = rows(page)
    assert set(grouped) <= VISUAL_WORDS

    page.get_by_text("Cluster rows").click()
    expect(page.get_by_text("terms, clustered")).to_be_visible()
    expect(chart(page, "heatmap").locator("g.ytick")).not_to_have_text(grouped)
    assert sorted(rows(page)) == sorted(grouped)
    page.get_by_text("Per term").click()
    expect(chart(page, "heatmap").get_by_text("share", exact=True).first).to_be_visible()

    ticks = chart(page, "heatmap").locator("g.ytick").all()  # Plotly keeps them in the order that it first drew them
    click_cell(page, sorted(ticks, key=lambda tick: tick.bounding_box()["y"])[1].text_content(), "tail")
    enter(page, "Search terms", "yellow")
    expect(chart(page, "heatmap").locator("g.ytick").filter(has_not_text="yellow")).to_have_count(0)
    click_cell(page, "yellow", "breast")
    expect(chart(page, "crops").locator("img")).to_have_count(8)
    expect(chart(page, "sentences").locator("p:has(mark)").first).to_contain_text(re.compile("breast|underparts|chest"))
    assert set(chart(page, "sentences").locator("mark").all_text_contents()) == {"yellow"}
    screenshot("terms-cell")
    assert too_wide(page) == []
    query = parse_qs(urlparse(page.url).query)
    assert (query["term"], query["part"], query["scale"]) == (["yellow"], ["breast"], ["Per term"])

    other_page.goto(page.url)
    expect(chart(other_page, "crops")).to_have_text(chart(page, "crops").text_content())
    expect(chart(other_page, "heatmap").locator("g.ytick")).to_have_text(rows(page))

    choose(page, "Species", "Cardinal")
    expect(page).to_have_url(re.compile("species=Cardinal"))
    page.get_by_text("Visual terms", exact=True).click()
    expect(page).not_to_have_url(re.compile("only="))
    open_tab(page, "Kept and suppressed")
    expect(chart(page, "article").locator("s").first).to_be_attached()
    struck = {word.lower() for word in chart(page, "article").locator("s").all_text_contents()}
    assert struck == set(chart(page, "suppressed").inner_text().split(", "))
    screenshot("terms-article")
    assert too_wide(page) == []

    open_tab(page, "Parts compared")
    expect(chart(page, "overlap")).to_be_visible()
    open_tab(page, "Term by part")
    expect(page.get_by_role("textbox", name="Search terms")).to_have_value("yellow")
    expect(page).to_have_url(re.compile("(?=.*species=Cardinal)(?=.*term=yellow)"))


def test_the_readers_heatmap_stands_beside_the_papers_and_its_crops_follow_the_species(
    page, start_app, real_data, screenshot
):
    remember_source("data", real_data / "cub-crops")
    page.goto(start_app()[1] + "/terms?term=yellow&part=breast")
    learnt, crops = chart(page, "learnt"), chart(page, "crops")
    expect(learnt.locator("g.ytick")).to_have_count(21)
    paper, reader = built_in("pzsc"), model_of(built_in("reader"), PointsAtPhrases)
    for key, words in (("paper", body_words(TermLinks.of(paper))), ("learnt", learnt_body_words(reader))):
        expect(chart(page, f"{key}-share")).to_contain_text(f"{words.share:.0f}% of its")
    expect(page.get_by_text(re.compile("captions of the seen.*further species"))).to_be_visible()

    page.get_by_role("button", name="Crops that show “yellow breast”").click()
    expect(crops).to_contain_text("Breast crops that show “yellow breast”")
    expect(crops.locator("img")).to_have_count(8)
    expect(page).not_to_have_url(re.compile("term="))
    for width in (390, 900, 1280):
        page.set_viewport_size({"width": width, "height": 2200 if width < 1280 else 1000})
        screenshot(f"terms-learnt-{width}")
    settled(page)
    assert learnt.bounding_box()["y"] == chart(page, "heatmap").bounding_box()["y"]

    enter(page, "Search terms", "crimson crest, red crown")
    expect(learnt.locator("g.ytick", has_text="crimson crest")).to_be_visible()
    click_cell(page, "red crown", "head", "learnt")
    expect(crops).to_contain_text("Head crops that show “red crown”")
    choose(page, "Species", "Cardinal")
    expect(crops).to_contain_text(re.compile(r"”\s*(Cardinal[\d.\s]+)+$"))
    screenshot("terms-learnt-species")
    choose(page, "Species", "Blue Jay")
    expect(crops).to_contain_text("No test photo of this species at hand shows it")
    choose(page, "Term", "collar")
    expect(crops).to_contain_text("respond most to “collar”")
    expect(page).not_to_have_url(re.compile("phrase="))


def test_without_data_the_run_still_sorts_an_articles_terms(page, start_app, tmp_path, screenshot):
    remember_source("articles", tmp_path / "moved-away")
    page.goto(start_app()[1] + "/terms?term=yellow&part=breast&only=Body+words")
    expect(page.get_by_text("Showing crops needs the photos of CUB")).to_be_visible()
    expect(page.get_by_text("does not have one for each")).to_be_visible()
    assert "moved-away" not in page.content()
    screenshot("terms-no-data")
    page.get_by_role("link", name="Get articles").click()
    expect(page.get_by_role("tab", name="Get data", selected=True)).to_be_visible()
    page.go_back()

    open_tab(page, "Kept and suppressed")
    expect(page.get_by_text("Choose a species to see")).to_be_visible()
    settled(page)
    page.get_by_text("Body words").click()
    expect(page).not_to_have_url(re.compile("only="))
    choose(page, "Species", "Blue Jay")
    expect(chart(page, "kept").get_by_text("jay", exact=True)).to_be_visible()
    table, text = rows_of(page, "article-terms"), read_terms(built_in("pzsc"))
    assert len(table) == (text.weights[text.classes.index("073.Blue_Jay")] > 0).sum()
    kept = {row["Term"] for row in table if row["Strongest part"] in ALL_PARTS}
    assert kept == set(chart(page, "kept").locator("mark").all_text_contents())
    assert 0 < len(kept) < len(table)
