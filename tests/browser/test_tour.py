import re

from playwright.sync_api import expect

from tests.support.commons import Commons
from tests.support.pages import chart, enter, settled, too_wide
from tests.support.server import free_port
from zslengine.store.catalogue import built_in

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}


def figure(method, key):
    return f"{built_in(method).metrics[key]:.1f}%"


def is_shown(page, subject):
    """Whole, between the header and the tour's bar."""
    expect(subject).to_be_visible()
    page.wait_for_function(
        """subject => {
            const [header, bar] = ["stHeader", "stBottom"].map(id => document.querySelector(`[data-testid=${id}]`));
            const { top, bottom } = subject.getBoundingClientRect();
            return top >= header.getBoundingClientRect().bottom && bottom <= bar.getBoundingClientRect().top;
        }""",
        arg=subject.element_handle(),
    )


def go_on(page):
    chart(page, "tour").get_by_role("link", name="Next").click()


def test_every_step_shows_its_subject_on_a_phone_with_no_data_and_no_network(page, start_app, screenshot):
    page.set_viewport_size(PHONE)
    page.goto(start_app(ZSL_MIRROR=f"http://127.0.0.1:{free_port()}", no_proxy="127.0.0.1")[1] + "/guides")
    page.get_by_role("link", name="Take the tour").click()
    bar, tanager = chart(page, "tour"), page.get_by_role("img", name="A sketch of Scarlet Tanager")
    sketch = page.get_by_role("img", name=re.compile("^A sketch of [A-Z]")).first
    for step, says, subjects in (
        ("marks", "A sketch stands in", [tanager]),
        ("phrase", "black tail", [tanager, page.get_by_text("looks for it on the tail")]),
        ("parts", figure("detector", "pck"), [tanager.first]),
        ("words", figure("pzsc", "zsl"), [chart(page, "heatmap")]),
        ("captions", figure("reader", "phrase_links"), [chart(page, "learnt")]),
        ("describe", figure("reader", "zsl"), [sketch]),
        ("gap", "is unseen", [page.locator(".surface").first, page.locator(".surface").last]),
        ("usa", figure("aibe", "zsl"), [page.get_by_role("button", name="Play training")]),
        ("guides", "paste", [page.get_by_role("button", name="New guide")]),
    ):
        if step != "marks":
            go_on(page)
        expect(bar).to_contain_text(says)
        settled(page)
        for subject in subjects:
            is_shown(page, subject)
        assert f"tour={step}" in page.url
        assert bar.bounding_box()["height"] < PHONE["height"] / 4
        assert too_wide(page) == []
        screenshot(f"tour-{step}")

    bar.get_by_role("button", name="End").click()
    expect(page.get_by_role("link", name="Take the tour")).to_be_visible()
    expect(page).not_to_have_url(re.compile("tour="))


def test_the_tour_opens_a_photo_of_cub_or_a_sample_once_it_can(page, start_app, real_data):
    bar, photo = chart(page, "tour"), page.locator(".plate .frame")
    with Commons() as commons:
        commons.add_folder(real_data / "free-photos")
        url = start_app(ZSL_MIRROR=commons.url, no_proxy="127.0.0.1")[1]
        page.goto(url)
        page.get_by_role("button", name="Give their folder").click()
        enter(page, "Data folder", real_data / "cub-crops")
        expect(page.get_by_text("Wah et al.").last).to_be_visible()

        page.get_by_role("link", name="Take the tour").click()
        is_shown(page, photo)
        expect(page).to_have_url(re.compile("photo=.*Scarlet_Tanager"))
        expect(bar).not_to_contain_text("sketch")
        page.set_viewport_size({"width": 900, "height": 800})
        is_shown(page, page.locator(".plate:not(.beside) .callout").first)

        page.goto(f"{url}/photo?tour=marks&sample=Scarlet+Tanager")
        page.get_by_role("button", name="Fetch the samples").click()
        expect(page.get_by_text("CC BY-SA 4.0, from")).to_be_visible()

    go_on(page)
    expect(page.locator(".asked")).to_contain_text("black tail")
    expect(page).to_have_url(re.compile("sample=Scarlet"))
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        is_shown(page, photo)
    is_shown(page, page.get_by_text("CC BY-SA 4.0, from"))
