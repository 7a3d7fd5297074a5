"""With no data every page shows birds: sketches with no network either, and samples with one."""

import re

from playwright.sync_api import expect

from tests.support.commons import Commons
from tests.support.explorer import has_loaded
from tests.support.pages import choose, settled, too_wide
from tests.support.photo_page import headline, upload
from tests.support.server import free_port


def sketches(page):
    return page.get_by_role("img", name=re.compile("^A sketch"))


def fits_wide_and_narrow(page, screenshot, name):
    for width, height in ((390, 1900), (1280, 1100)):
        page.set_viewport_size({"width": width, "height": height})
        settled(page)
        screenshot(f"{name}-{width}")
        assert too_wide(page) == []


def test_sketches_stand_in_with_no_data_and_no_network(page, start_app, screenshot):
    url = start_app(ZSL_MIRROR=f"http://127.0.0.1:{free_port()}", no_proxy="127.0.0.1")[1]
    for name, query, count in (("parts", "", 12), ("terms", "term=yellow&part=breast", 8), ("describe", "", 16)):
        page.goto(f"{url}/{name}?{query}")
        expect(sketches(page)).to_have_count(count)
        assert has_loaded(sketches(page).first)
        fits_wide_and_narrow(page, screenshot, f"sketched-{name}")

    page.goto(f"{url}/?show=all&dot=40")
    assert has_loaded(sketches(page).first)
    expect(sketches(page).nth(3)).to_be_visible()
    fits_wide_and_narrow(page, screenshot, "sketched-map")
    shown = sketches(page).first.get_attribute("alt")
    page.get_by_text("Open on the Photo page").click()
    expect(page.get_by_text("That photo, as the run stored it")).to_be_visible()
    expect(sketches(page)).to_have_accessible_name(shown)

    page.goto(f"{url}/photo?sample=Blue+Jay")
    page.get_by_role("button", name="Fetch the samples").click()
    expect(page.get_by_text("Sample birds need a network once")).to_be_visible()
    expect(sketches(page)).to_have_accessible_name("A sketch of Blue Jay")
    fits_wide_and_narrow(page, screenshot, "sketched-photo")


def test_one_press_opens_a_credited_sample_beside_its_sketches(page, start_app, real_data, screenshot):
    with Commons() as commons:
        commons.add_folder(real_data / "free-photos")
        url = start_app(ZSL_MIRROR=commons.url, no_proxy="127.0.0.1")[1]
        page.goto(f"{url}/photo")
        expect(sketches(page)).to_have_count(1)
        screenshot("photo-empty")
        assert commons.api_requests == []
        page.get_by_role("button", name="Try a sample bird").click()
        expect(page.get_by_text("CC BY-SA 4.0, from")).to_be_visible()
    expect(headline(page)).to_be_visible()
    expect(page).to_have_url(re.compile(r"sample=Scarlet(\+|%20)Tanager"))
    expect(page.get_by_text("What the photo shows")).to_be_visible()
    fits_wide_and_narrow(page, screenshot, "sample")

    choose(page, "Sample bird", "Blue Jay")  # from the workspace, since Commons has gone
    expect(page.get_by_text("Photo by Mdf, CC BY-SA 3.0")).to_be_visible()
    settled(page)
    page.get_by_text("Upload", exact=True).click()
    page.get_by_role("button", name="Try a sample bird").click()
    expect(page).to_have_url(re.compile("sample=Scarlet"))
    expect(page.get_by_text("CC BY-SA 4.0, from")).to_be_visible()

    page.goto(f"{url}/describe?text=A+blue+bird+with+a+white+belly")
    expect(sketches(page)).to_have_count(16)
    upload(page, {"jay.jpg": (real_data / "free-photos/blue_jay_1.jpg").read_bytes()})
    expect(page.get_by_text("What your description claims")).to_have_count(2)
    fits_wide_and_narrow(page, screenshot, "described-upload")
