import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import chart, settled, too_wide
from zslengine.store.catalogue import built_in


def figure(method, key):
    return f"{built_in(method).metrics[key]:.1f}%"


@pytest.mark.parametrize("has_photos", [False, True])
def test_the_tour_leads_through_the_pages_with_the_runs_figures(page, start_app, request, has_photos, screenshot):
    data = ["--data", request.getfixturevalue("real_data") / "cub-crops"] if has_photos else []
    page.goto(start_app(*data)[1])
    expect(page.get_by_role("button", name="Play training")).to_be_in_viewport()
    page.get_by_role("link", name="Take the tour").click()
    bar, main = chart(page, "tour"), page.get_by_test_id("stMainBlockContainer")
    for step, says, shows in (
        ("gap", "is unseen", "Mistakes come first"),
        ("usa", figure("aibe", "zsl"), "Play training"),
        ("parts", figure("detector", "pck"), "Keypoint PCK"),
        ("words", figure("pzsc", "zsl"), "Visual terms"),
        ("marks", figure("marks", "colour_agreement"), "Why this species" if has_photos else "Upload a photo"),
        ("describe", figure("phrases", "zsl"), "Species that fit best"),
    ):
        if step != "gap":
            bar.get_by_role("link", name="Next").click()
        expect(bar).to_contain_text(says)
        expect(main.get_by_text(shows).locator("visible=true").first).to_be_in_viewport()
        settled(page)
        assert f"tour={step}" in page.url
        assert "run=" not in page.url
        assert bar.bounding_box()["height"] < 100
        assert too_wide(page) == []
        screenshot(f"tour-{step}-{'with' if has_photos else 'without'}-photos")

    page.reload()
    bar.get_by_role("button", name="End").click()
    expect(page.get_by_role("link", name="Take the tour")).to_be_visible()
    expect(page).not_to_have_url(re.compile("tour="))
