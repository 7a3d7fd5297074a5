"""The plate on the Photo page: a description tied to the bird, any phrase on it, and the phrases at a place."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.support.pages import open_tab, overlap, settled, too_wide
from tests.support.photo_page import ask, upload


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def shade_at(page, x, y):
    """From 0 to 255."""
    return page.locator(".spotlight").evaluate(
        """(canvas, [x, y]) => {
            const box = canvas.getBoundingClientRect(), scale = canvas.width / box.width;
            return canvas.getContext("2d").getImageData((x - box.x) * scale, (y - box.y) * scale, 1, 1).data[3];
        }""",
        [x, y],
    )


def test_phrases_are_found_on_the_bird_and_places_answer_with_phrases(page, start_app, real_data, screenshot):
    jay = {"jay.jpg": (real_data / "free-photos/blue_jay_1.jpg").read_bytes()}
    address = start_app()[1]
    page.goto(f"{address}/photo?phrase=blue+crown")
    expect(page.get_by_text("Upload a photo to see")).to_be_visible()
    upload(page, jay)
    # The sketch has an answer too, outside the tabs, which stays until the script has run to its end.
    answer, fits = page.get_by_role("tabpanel").locator(".st-key-answer"), page.locator(".fits")
    expect(answer).to_contain_text(re.compile(r"Likely \d+% .* head"))
    expect(page.locator(".asked")).to_contain_text("blue crown")
    page.get_by_label("Phrases from").select_option("the photo's own marks")
    crown, belly = (middle(page.locator(f".pin[data-place={place}]")) for place in ("crown", "belly"))
    assert shade_at(page, *crown) < 50 < shade_at(page, *belly)
    screenshot("phrase-true")

    ask(page, "a red belly, <b>zorb</b>")
    expect(answer).to_contain_text(re.compile(r"Unlikely \d+% .* belly"))
    expect(answer.locator("del", has_text="zorb")).to_be_visible()
    expect(page.locator(".asked")).to_contain_text("<b>zorb</b>")
    expect(page).to_have_url(re.compile(r"phrase=a(\+|%20)red"))
    expect(page.get_by_label("Phrases from")).to_have_value("the photo's own marks")
    assert shade_at(page, *belly) < shade_at(page, *crown)
    screenshot("phrase-false")
    open_tab(page, "Why this species")
    expect(page.locator(".st-key-why")).to_be_visible()
    open_tab(page, "Field marks")
    expect(answer).to_contain_text("Unlikely")
    ask(page, "it migrates")
    expect(answer).to_contain_text("is known to describe a bird")
    expect(page.locator(".asked")).to_be_hidden()

    ask(page, "")
    suggestion = answer.get_by_role("button").first
    suggested = suggestion.inner_text()
    suggestion.click()
    expect(page.locator(".asked")).to_contain_text(suggested)
    expect(page).to_have_url(re.compile(f"phrase={suggested.split()[0]}"))
    ask(page, "")
    expect(page).not_to_have_url(re.compile("phrase="))
    expect(suggestion).to_be_visible()
    settled(page)

    page.mouse.move(*crown)
    expect(fits).to_contain_text(re.compile("blue (crown|head)"))
    screenshot("phrase-place")
    page.mouse.move(0, 0)
    expect(fits).to_be_hidden()
    frame = page.locator(".guide .frame")
    frame.dispatch_event("pointerup", {"pointerType": "touch", "clientX": belly[0], "clientY": belly[1]})
    expect(fits).to_contain_text("belly")
    for _ in range(16):
        frame.press("ArrowUp")
    expect(fits).not_to_contain_text("belly")
    frame.press("Escape")
    expect(fits).to_be_hidden()

    expect(page.get_by_label("Phrases from")).to_have_value("the Blue Jay article")
    expect(page.locator(".callout[data-place=crown]")).to_have_attribute("data-verdict", "supports")
    for width in (900, 390, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        expect(page.locator(".plate .line")).to_have_count(page.locator(".callout").count() * (width == 1280))
        boxes = [own.bounding_box() for own in page.locator(".callout, .guide .frame").all()]
        assert len(boxes) > 5
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))
        assert too_wide(page) == []
        screenshot(f"plate-{width}")
