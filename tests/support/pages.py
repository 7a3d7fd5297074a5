"""Use the app's widgets as a person does."""

import csv
import io
import re

from playwright.sync_api import expect


def settled(page):
    """Wait until the page's script has run to its end."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def choose(page, label, option):
    field = page.get_by_role("combobox", name=re.compile(rf"\b{re.escape(label)}\b"))
    field.click()
    field.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def enter(page, label, text):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(str(text))
    field.press("Enter")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def chart(page, key):
    return page.locator(f".st-key-{key}")


def table_download(page, table, kind):
    with page.expect_download() as download:
        page.locator(f".st-key-downloads-{table}").get_by_role("button", name=kind).click()
    return download.value


def downloaded(page, table, kind):
    return table_download(page, table, kind).path().read_text(encoding="utf-8-sig")


def rows_of(page, table):
    return list(csv.DictReader(io.StringIO(downloaded(page, table, "CSV"))))


def downloaded_figure(page, key, kind):
    figure = chart(page, key)
    expect(figure.locator(".main-svg").first).to_be_visible()
    figure.hover()
    with page.expect_download() as download:
        figure.get_by_role("button", name=f"Download as {kind}").click()
    return download.value


def open_page(page, title):
    """Through the navigation, which keeps the viewer's uploads."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()


def overlap(one, other):
    """Of two bounding boxes."""
    return all(
        one[start] < other[start] + other[side] and other[start] < one[start] + one[side]
        for start, side in (("x", "width"), ("y", "height"))
    )


def too_wide(page):
    """The text of whatever runs off the side of the window or has to be scrolled sideways."""
    return page.get_by_test_id("stMain").evaluate(
        """main => [main, ...main.querySelectorAll(".stElementContainer, .stTable > div, .stMetric p, button p")]
            .filter(box => box.getBoundingClientRect().right > innerWidth + 1 || box.scrollWidth > box.clientWidth + 2)
            .filter(box => box.clientWidth && box.checkVisibility() && !box.querySelector(".stDataFrame"))
            .map(box => box.innerText.slice(0, 60))"""
    )
