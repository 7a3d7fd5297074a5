"""The Photo page with a guide."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_until
from tests.support.guides import DESCRIPTIONS, contents_of
from tests.support.pages import choose, open_page, open_tab, settled
from tests.support.photo_page import describe, download, headline, likeliest, upload
from tests.support.tiny_image_text import write_image_text_model
from zslengine.core.settings import DEFAULT_IMAGE_TEXT_MODEL
from zslengine.store.guides.catalogue import guide_names, open_guide, save_new_guide
from zslengine.store.guides.guide import FieldGuide, Species


@pytest.fixture
def ostrich(real_data):
    return {"ostrich.jpg": (real_data / "other-birds/n01518878_ostrich.jpg").read_bytes()}


@pytest.fixture
def tiny_siglip(home):
    """Supplied in the workspace, it stands in for the real one on any machine."""
    write_image_text_model(home / "backbones" / DEFAULT_IMAGE_TEXT_MODEL.replace("/", "--"))


def add(page, button, name, description=None):
    settled(page)
    page.get_by_role("button", name=button).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox", name="This is a").fill(name)
    if description:
        dialog.get_by_role("textbox", name="Description").fill(description)
    dialog.get_by_role("button", name="Add to the guide").click()


def test_a_bird_that_fits_nothing_is_added_and_known_after_a_restart(page, start_app, tiny_siglip, ostrich, screenshot):
    server, address = start_app()
    page.goto(f"{address}/photo")
    upload(page, ostrich)
    expect(headline(page)).to_contain_text("unlike any known species")
    add(page, "Add this species", "*Big* ostrich", "It lives in Africa.")
    expect(page.get_by_text("The text has nothing visual in it")).to_be_visible()
    assert guide_names() == ["cub"]
    screenshot("photo-add")
    page.get_by_role("textbox", name="Description").fill("A huge bird with black wings and a long neck.")
    page.get_by_role("button", name="Add to the guide").click()
    expect(headline(page)).to_contain_text("*Big* ostrich")
    expect(page.locator(".tied", has_text="black wings")).to_be_visible()
    assert "guide=my-birds" in page.url
    assert len(open_guide("my-birds").species) == 201
    expect(page.get_by_text("not zero-shot in the papers' sense")).to_be_visible()  # once the job has encoded the names

    server.kill()
    page.goto(f"{start_app()[1]}/photo?guide=my-birds&view=Why this species")
    upload(page, ostrich)
    expect(headline(page)).to_contain_text("*Big* ostrich as you named it")  # a random model knows no name
    expect(page.get_by_text("This photo is one of the guide's examples")).to_be_visible()
    report = json.loads(download(page, "JSON").path().read_bytes())
    assert report["guide"] == "my-birds"
    assert set(report["evidence"]) == {"descriptions", "names", "photos"}
    expect(page.locator(".st-key-why .bartext").last).to_have_text(f"{report['why']['difference']:+.3f}")
    screenshot("photo-guide-why")

    add(page, "Wrong name?", "Emu")
    expect(headline(page)).to_contain_text("Emu")
    assert [len(open_guide("my-birds").get(name).examples) for name in ("*Big* ostrich", "Emu")] == [0, 1]


def test_a_visitor_tries_species_from_a_description_and_a_photo(page, start_app, home, ostrich, cardinal, screenshot):
    save_new_guide(FieldGuide("", (Species("Bluebird", description=DESCRIPTIONS["Bluebird"]),), model=None), "garden")
    address = start_app("--visitors")[1]
    page.goto(f"{address}/photo?guide=garden")
    expect(page.get_by_text("Upload a photo to see")).to_be_visible()
    before = contents_of(home)
    upload(page, {"cardinal.jpg": cardinal.read_bytes()} | ostrich)
    expect(headline(page)).to_contain_text("fits no species of the guide garden")
    open_tab(page, "Why this species")
    expect(page.get_by_text("This compares two species")).to_be_visible()
    add(page, "Add this species", "Ostrich")
    expect(likeliest(page)).to_contain_text("Ostrich")
    expect(page.get_by_text("This is a trial")).to_be_visible()
    expect(page.get_by_text("Named by photos")).to_be_visible()
    expect(headline(page)).not_to_contain_text("as you named it")
    report = json.loads(download(page, "JSON").path().read_bytes())
    assert (report["guide"], report["why"]["class"]) == ("garden", "Ostrich")
    choose(page, "Show one of 2", "cardinal.jpg")
    expect(headline(page)).not_to_contain_text("Ostrich")

    open_page(page, "Describe")
    expect(page.get_by_text("Species that fit best")).to_be_visible()
    settled(page)
    open_page(page, "Photo")
    expect(page.get_by_role("combobox", name="Show one of 2")).to_have_value("cardinal.jpg")
    expect(page.get_by_text("The models run on")).to_be_visible()
    expect(page.get_by_text("By description alone")).to_have_count(0)

    open_page(page, "Describe")
    describe(page, DESCRIPTIONS["Redbird"])
    wait_until(lambda: page.evaluate("location.search").count("crest"))
    add(page, "Save as a species", "Redbird")
    page.get_by_role("link", name="Try it on a photo").click()
    expect(page.get_by_text("By description alone")).to_be_visible()
    expect(page.get_by_role("combobox", name="Guide")).to_have_value("garden")
    expect(headline(page)).to_contain_text("Redbird")
    screenshot("photo-trial")
    assert contents_of(home) == before
