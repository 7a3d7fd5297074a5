from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from tests.support.pages import chart, downloaded_figure, too_wide
from zslengine.store.catalogue import built_in

LIGHT, DARK = "rgb(255, 255, 255)", "rgb(18, 24, 31)"
CURVES = "/results?runs=cub-aibe&view=Curves"


def test_a_figure_on_a_dark_page_downloads_dark_on_white(page, start_app, screenshot):
    page.emulate_media(color_scheme="dark")
    page.goto(start_app()[1] + CURVES)
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", DARK)
    screenshot("results-dark")

    png = downloaded_figure(page, "seen-unseen", "PNG")
    assert png.suggested_filename == "seen-against-unseen-accuracy-for-each-run.png"
    with Image.open(png.path()) as picture:
        assert picture.width >= 2400
        assert picture.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
        assert picture.convert("L").resize((1, 1)).getpixel((0, 0)) > 240

    svg = ElementTree.parse(downloaded_figure(page, "seen-unseen", "SVG").path())
    labels = {"".join(text.itertext()): text.get("style") for text in svg.iterfind(".//{*}text")}
    assert f"cub-aibe: AUSUC {built_in('aibe').metrics['ausuc']:.3f}" in labels
    assert all("fill: rgb(31, 41, 51)" in style for style in labels.values())


def test_the_theme_can_be_switched_and_charts_follow(page, start_app):
    page.goto(start_app()[1] + CURVES)
    paper = chart(page, "seen-unseen").locator(".main-svg").first
    expect(paper).to_have_css("background-color", LIGHT)
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(paper).to_have_css("background-color", DARK)


def test_pages_fit_a_laptop_and_a_large_screen(page, start_app):
    address = start_app()[1]
    for path, last in (
        ("parts", "Upload a photo"),
        ("train", "All runs"),
        ("results", "Only those that differ"),
        ("results?view=Published", "Not stated"),
    ):
        page.goto(f"{address}/{path}")
        expect(page.get_by_text(last, exact=True).last).to_be_visible()
        for width, height in ((1920, 1080), (1280, 720)):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_timeout(500)  # charts follow their frames a moment later
            assert too_wide(page) == [], (path, width)
