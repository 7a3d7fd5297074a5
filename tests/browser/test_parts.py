import re

from playwright.sync_api import expect

from tests.support.pages import choose, open_tab, rows_of, settled, too_wide
from zslengine.analysis.parts.errors import Scope
from zslengine.analysis.parts.gallery import compare
from zslengine.birds.anatomy import ANATOMIES
from zslengine.data.benchmarks.cub import read_cub
from zslengine.store.catalogue import built_in

BIRD = ANATOMIES["CUB"]


def test_filters_narrow_the_gallery_and_a_pasted_link_opens_the_same(
    page, other_page, start_app, real_data, screenshot
):
    photos = compare(built_in("detector"), read_cub(real_data / "cub-crops"))
    missed = Scope(BIRD, "leg").select(photos, missing="Missed", worst_first=True)
    page.goto(start_app("--data", real_data / "cub-crops")[1] + "/parts?page=3")
    expect(page.get_by_text(f"{len(photos):,} test photos")).to_be_visible()
    choose(page, "Part", "leg")
    choose(page, "Missing part", "Missed")
    page.get_by_text("Worst error first").click()
    expect(page).to_have_url(re.compile("misses=true"))
    other_page.goto(page.url)
    for viewer in (page, other_page):
        expect(viewer.get_by_text(f"{len(missed):,} test photos")).to_be_visible()
        expect(viewer.get_by_text("Missed: leg.")).to_have_count(9)
        expect(viewer.get_by_test_id("stMain").locator("strong")).to_have_text([photo.species for photo in missed[:9]])
    assert too_wide(page) == []
    screenshot("parts-filtered")

    species = missed[0].species
    choose(page, "Species", species)
    open_tab(page, "Accuracy per part")
    expect(page.get_by_text(f"test photos of {species}")).to_be_visible()
    legs = next(row for row in rows_of(page, "accuracy-by-part") if row["Part"] == "leg")
    assert int(legs["Missed"]) == sum(photo.species == species for photo in missed)
    screenshot("parts-accuracy")

    open_tab(page, "Detections beside annotations")
    choose(page, "Part", "head")
    expect(page.get_by_text("No photo matches")).to_be_visible()
    choose(page, "Part", "leg")
    expect(page.get_by_text("Missed: leg.").first).to_be_visible()
    settled(page)
    page.get_by_role("link", name="Open in Photo").first.click()
    expect(page).to_have_url(re.compile(rf"/photo\?.*photo=.*{re.escape(missed[0].file.name)}"))
