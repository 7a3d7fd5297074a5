import re

from playwright.sync_api import expect

from zslengine.runs.catalogue import find_run


def start(page, name, **settings):
    for label, value in {"Name": name, **settings}.items():
        field = page.get_by_role("textbox", name=label, exact=True)
        field.fill(value)
        field.press("Enter")
    page.get_by_role("button", name="Start training").click()


def test_a_job_survives_a_refresh_is_cancelled_and_another_opens_in_embeddings(page, start_app, screenshot):
    page.goto(start_app()[1] + "/train")
    expect(page.get_by_text("All runs")).to_be_visible()
    screenshot("train")
    page.get_by_text("Settings", exact=True).click()
    start(page, "endless", steps="many")
    expect(page.get_by_text("steps cannot be 'many'")).to_be_visible()
    start(page, "endless", steps="100000")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    page.reload()
    expect(page.get_by_role("textbox", name="Name")).to_have_value("endless")
    expect(page.locator(".gtitle", has_text="Unseen alignment loss")).to_be_visible()
    screenshot("train-running")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This job was cancelled")).to_be_visible()

    page.get_by_text("Settings", exact=True).click()
    start(page, "quick", steps="100", width="64")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    link = page.get_by_role("link", name="Open in Embeddings")
    expect(link).to_be_visible(timeout=240_000)
    screenshot("train-done")
    link.click()
    expect(page).to_have_url(re.compile("run=quick"))
    expect(page.get_by_text("Without USA", exact=True)).to_be_visible()
    accuracy = find_run("quick").metrics["without_usa"]["zsl"]
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{accuracy:.1f}%")


def test_a_text_model_opens_in_terms(page, start_app):
    page.goto(start_app()[1] + "/train")
    page.get_by_text("Text model").click()
    expect(page.get_by_role("textbox", name="Articles folder")).to_be_visible()
    page.get_by_text("Settings", exact=True).click()
    start(page, "words", variance_weight="30", sparsity_weight="3")
    link = page.get_by_role("link", name="Open in Terms")
    expect(link).to_be_visible(timeout=120_000)
    link.click()
    expect(page.locator(".xtick").first).to_have_text("head")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{find_run('words').metrics['zsl']:.1f}%")
