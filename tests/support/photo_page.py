"""Use the Photo and Describe pages."""

from tests.support.pages import settled


def upload(page, files):
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "application/octet-stream", "buffer": content} for name, content in files.items()]
    )


def headline(page):
    return page.locator(".st-key-headline")


def likeliest(page):
    return page.get_by_test_id("stProgress").first


def download(page, label):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").filter(has_text=label).get_by_role("button").click()
    return started.value


def ask(page, phrase):
    settled(page)  # until then, the sketch's field may still be there
    page.get_by_label("Find a phrase on this bird").fill(phrase)


def describe(page, text):
    field = page.get_by_role("textbox", name="Description")
    field.fill(text)
    field.press("Control+Enter")
