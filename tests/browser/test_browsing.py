import re
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.support.pages import chart, choose, downloaded, enter, open_tab
from zslengine.analysis.terms.connectivity import WORD_LISTS
from zslengine.birds.anatomy import ANATOMIES
from zslengine.store.catalogue import built_in

PARTS = ANATOMIES["CUB"].parts


def test_browsing_loads_no_model(page, start_app):
    server, address = start_app()
    page.goto(address + "/?show=all&dot=0")
    expect(page.locator(".neighbours button")).to_have_count(6)
    for name, shows in (
        ("Parts", "Keypoint PCK"),
        ("Terms", "Search terms"),
        ("Train", "All runs"),
        ("Results", "AUSUC"),
    ):
        page.get_by_role("link", name=name).first.click()
        expect(page.get_by_text(shows, exact=True).first).to_be_visible()
    process = psutil.Process(server.pid)
    assert {link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    if psutil.LINUX:
        libraries = Path(f"/proc/{server.pid}/maps").read_text()
        assert "numpy" in libraries
        assert "libtorch" not in libraries
        assert "numba" not in libraries


def test_terms_can_be_searched_overall_and_for_one_species(page, start_app, screenshot):
    page.goto(start_app()[1] + "/terms")
    terms, search = chart(page, "heatmap").locator("g.ytick"), page.get_by_role("textbox", name="Search terms")
    expect(chart(page, "heatmap").locator("g.xtick")).to_have_text(list(PARTS))
    expect(terms).to_have_count(21)
    screenshot("terms")
    page.get_by_text("Colours").click()
    expect(terms.filter(has_not_text=re.compile("|".join(WORD_LISTS["Colours"])))).to_have_count(0)
    expect(terms.first).to_be_visible()
    screenshot("terms-colours")
    page.get_by_text("Colours").click()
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

    open_tab(page, "Parts compared")
    alone = built_in("pzsc").metrics["zsl_by_part"]
    expect(chart(page, "alone").locator(".bartext")).to_have_text([f"{alone[part]:.1f}" for part in PARTS])
    expect(chart(page, "summed").locator(".bartext")).to_have_count(len(PARTS))
    expect(chart(page, "overlap").locator("g.xtick")).to_have_text(list(PARTS))
    heading, *ranks = downloaded(page, "top-terms", "CSV").splitlines()
    assert (heading, len(ranks)) == (",".join(["Rank", *PARTS]), 30)
    screenshot("terms-parts")


def test_the_gallery_appears_once_a_folder_is_given(page, start_app, real_data, screenshot):
    page.goto(start_app("--data", real_data / "cub-frames")[1] + "/parts")
    expect(page.get_by_alt_text("Detected parts")).to_have_count(9)
    expect(page.get_by_alt_text("Annotated parts")).to_have_count(9)
    screenshot("parts-frames")

    enter(page, "Data folder", real_data / "cub-crops")
    expect(page.get_by_text("4,731 test photos")).to_be_visible()
    choose(page, "Species", "Common Yellowthroat")
    expect(page.locator("strong", has_text="Common Yellowthroat")).to_have_count(9)
    screenshot("parts-crops")


def test_without_data_parts_gives_its_figures_and_points_to_the_download(page, start_app, screenshot):
    page.goto(start_app()[1] + "/parts")
    for key in ("pck", "part_precision", "proposal_precision"):
        figure = f"{built_in('detector').metrics[key]:.1f}%"
        expect(page.get_by_test_id("stMetricValue").get_by_text(figure).first).to_be_visible()
    expect(page.get_by_text("Comparing with the annotations needs the photos of CUB")).to_be_visible()
    screenshot("parts-without-data")
    page.get_by_role("link", name="Download CUB").click()
    expect(page.get_by_role("tab", name="Get data", selected=True)).to_be_visible()
    screenshot("train-get-data")

    page.get_by_role("link", name="Parts").first.click()
    expect(page.get_by_text("Comparing with the annotations needs the photos of CUB")).to_be_visible()
    typed = "/no/**such** ![i](x.png) <b>$x$</b> :red[r] :smile: :material/home: www.a.test a@b.test -> `c`"
    enter(page, "Data folder", typed)
    message = page.get_by_test_id("stAlertContentError")
    expect(message).to_contain_text(typed)
    expect(message.locator("a, img, strong, b, code")).to_have_count(0)
