import shutil

from playwright.sync_api import expect

from tests.support.own_data import write_own_data
from tests.support.pages import enter, too_wide
from zslengine.jobs.state import active_jobs


def test_the_form_lists_a_folders_problems_and_passes_it_once_mended(page, start_app, screenshot, tmp_path):
    folder = write_own_data(tmp_path / "mine", unseen=2)
    (folder / "images/red_square").rename(folder / "images/**rad** square")
    shutil.copy(folder / "images/red_circle/000.jpg", folder / "images/blue_circle/copy.jpg")
    for at in range(5):
        (folder / f"images/red_circle/empty-{at}.jpg").touch()
    page.goto(start_app()[1] + "/train?own_data=true")
    enter(page, "Data folder", folder)
    check = page.locator(".st-key-data-check")
    expect(check).to_contain_text("missing from attributes.csv: **rad** square")
    expect(check).to_contain_text("images/blue_circle/copy.jpg = images/red_circle/000.jpg")
    check.get_by_text("All 5").click()
    expect(check.get_by_text("empty-4.jpg")).to_be_visible()
    screenshot("data-check")
    assert too_wide(page) == []

    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("The data folder is not ready")).to_be_visible()
    assert active_jobs() == []

    (folder / "images/**rad** square").rename(folder / "images/red_square")
    (folder / "images/blue_circle/copy.jpg").unlink()
    check.get_by_role("button", name="Check again").click()
    expect(check).to_contain_text("Checked: 8 classes (2 unseen), 64 labelled photos, 10 attributes.")
    expect(check).to_contain_text("attributes.csv: column A ('class') names the classes, which have 10 attributes")
    expect(check.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(check).to_contain_text("Unreadable photos are left out (5)")
    screenshot("data-check-passed")
