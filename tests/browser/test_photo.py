from playwright.sync_api import expect

from tests.support.photo_files import IN_COLOUR
from zslengine.data.parts import ANATOMIES
from zslengine.data.photos import read_photo

PARTS = ANATOMIES["CUB"].parts


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )


def test_an_upload_gets_boxes_terms_and_species(page, start_app, cardinal, real_data, screenshot):
    page.goto(start_app()[1] + "/photo")
    expect(page.get_by_text("Upload a photo to see")).to_be_visible()
    screenshot("photo-empty")
    upload(page, "torn.jpg", cardinal.read_bytes()[:2000])
    expect(page.get_by_text("damaged")).to_be_visible()
    upload(page, "dog.jpg", (real_data / "not-birds/n02088364_beagle.jpg").read_bytes())
    expect(page.get_by_text("No bird found")).to_be_visible()

    upload(page, "**my** bird.dat", IN_COLOUR["rotated HEIC"](read_photo(cardinal).image))
    species = page.get_by_test_id("stProgress")
    expect(species).to_have_count(5)
    expect(species.first).to_contain_text("Cardinal seen")
    expect(page.locator(".annotation-text", has_text="head")).to_be_visible()
    labels = [label.locator("tspan.line").all_text_contents() for label in page.locator(".annotation-text").all()]
    assert len(labels) >= 5
    assert all(part in PARTS and len(terms) == 3 for part, *terms in labels)
    expect(page.locator(".shapelayer path")).to_have_count(len(labels) + 1)  # the parts and the bird
    screenshot("photo")

    page.get_by_role("link", name="Parts").click()
    expect(page.get_by_alt_text("An uploaded bird with its detected parts")).to_be_visible()
    expect(page.get_by_text("**my** bird.dat")).to_be_visible()
    screenshot("parts-uploads")


def test_without_the_backbone_only_uploads_stop(page, start_app, cub, tmp_path):
    page.goto(start_app(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))[1] + "/photo")
    upload(page, "bird.jpg", next(cub.rglob("*.jpg")).read_bytes())
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("backbones/facebook--dinov2-small")
    page.get_by_role("link", name="Terms").click()
    expect(page.locator("g.xtick")).to_have_count(len(PARTS))
