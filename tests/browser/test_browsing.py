from pathlib import Path

import psutil
from playwright.sync_api import expect

from zslengine.data.parts import PARTS
from zslengine.runs.catalogue import built_in


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()


def dots(page, panel):
    return page.locator(f".subplot.{panel} .scatterlayer .trace").first.locator(".point")


def test_embeddings_show_both_twins_on_one_layout(page, start_app, screenshot):
    server, address = start_app()
    page.goto(address)
    metrics = built_in("aibe").metrics
    for figures in (metrics, metrics["without_usa"]):
        expect(page.get_by_test_id("stMetricValue").get_by_text(f"{figures['zsl']:.1f}%").first).to_be_visible()
    expect(dots(page, "x2y2")).to_have_count(2967)
    position = dots(page, "xy").first.get_attribute("transform")
    expect(dots(page, "x2y2").first).to_have_attribute("transform", position)
    screenshot("embeddings")

    page.get_by_text("UMAP").click()
    expect(dots(page, "xy").first).not_to_have_attribute("transform", position)
    choose(page, "Species", "Brown Creeper")
    expect(page.locator(".annotation-text", has_text="Brown Creeper")).to_have_count(2)
    screenshot("embeddings-umap")

    process = psutil.Process(server.pid)
    assert {link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    if psutil.LINUX:
        libraries = Path(f"/proc/{server.pid}/maps").read_text()
        assert "numpy" in libraries
        assert "libtorch" not in libraries
        assert "numba" not in libraries


def test_terms_can_be_searched_overall_and_for_one_species(page, start_app, screenshot):
    page.goto(start_app()[1] + "/terms")
    terms, search = page.locator(".ytick"), page.get_by_role("textbox", name="Search terms")
    expect(page.locator(".xtick")).to_have_text(list(PARTS))
    expect(terms).to_have_count(28)
    screenshot("terms")
    search.fill("Albatross")
    search.press("Enter")
    expect(terms.filter(has_not_text="albatross")).to_have_count(0)
    expect(terms.first).to_be_visible()
    choose(page, "Species", "Blue Jay")
    expect(page.get_by_text("No term matches")).to_be_visible()
    search.fill("")
    search.press("Enter")
    expect(terms.get_by_text("jay", exact=True)).to_be_visible()
    screenshot("terms-species")


def test_the_gallery_appears_once_a_folder_is_given(page, start_app, real_data, screenshot):
    page.goto(start_app("--data", real_data / "cub-frames")[1] + "/parts")
    pictures, folder = page.get_by_alt_text("Detected parts"), page.get_by_role("textbox", name="CUB folder")
    expect(pictures).to_have_count(9)
    expect(page.get_by_alt_text("Annotated parts")).to_have_count(9)
    screenshot("parts-frames")

    folder.fill("")
    folder.press("Enter")
    expect(page.get_by_text("The gallery needs CUB's photos")).to_be_visible()
    expect(page.get_by_text(f"{built_in('detector').metrics['pck']:.1f}%")).to_be_visible()
    screenshot("parts-without-data")

    folder.fill(str(real_data / "cub-crops"))
    folder.press("Enter")
    choose(page, "Species", "Common Yellowthroat")
    expect(page.locator("strong", has_text="Common Yellowthroat")).to_have_count(9)
    screenshot("parts-crops")


def test_what_a_user_types_stays_text(page, start_app):
    page.goto(start_app()[1] + "/parts")
    typed = "/no/**such** ![i](x.png) <b>$x$</b> :red[r] :smile: :material/home: www.a.test a@b.test -> `c`"
    page.get_by_role("textbox", name="CUB folder").fill(typed)
    page.keyboard.press("Enter")
    message = page.get_by_test_id("stAlertContentError")
    expect(message).to_contain_text(typed)
    expect(message.locator("a, img, strong, b, code")).to_have_count(0)
