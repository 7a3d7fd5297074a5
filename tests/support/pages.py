"""Use the app's widgets as a person does."""

from playwright.sync_api import expect


def settled(page):
    """Wait until the page's script has run to its end."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def choose(page, label, option):
    field = page.get_by_role("combobox", name=label)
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


def downloaded(page, table, kind):
    with page.expect_download() as download:
        page.locator(f".st-key-downloads-{table}").get_by_role("button", name=kind).click()
    return download.value.path().read_text(encoding="utf-8-sig")
