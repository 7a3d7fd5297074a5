"""Phone-sized uploads on the Photo page: how soon the boxes show, and what the server's memory does."""

import itertools
import statistics
from collections.abc import Callable

from PIL import Image, ImageOps
from playwright.sync_api import Page

from benchmarks.markdown import table
from benchmarks.speed.backbone import PLAIN_PASS, PlainModel, sample_photos
from benchmarks.speed.measuring import Bench, Row, comparison, medians, timed
from benchmarks.speed.serving import ZSL_APP, at_rest, chromium, inside, new_page, painted, serving
from zslengine.core.workspace import workspace

PHONE_SIZE = (4032, 3024)
UPLOADS, BLOCK = 200, 40


def uploads(bench: Bench) -> list[str]:
    one_pass = PlainModel(bench).one_pass(sample_photos(bench, 1)[0])
    with chromium() as browser, serving(*ZSL_APP) as server:
        upload = uploader(bench, new_page(browser), server.address)
        ours, theirs = medians(upload, lambda: min(one_pass(), one_pass()), repeats=15, warm_ups=2)
    row = Row("a 12-megapixel upload, until the boxes are on screen", ours, PLAIN_PASS, theirs)
    return [comparison("Uploads", [row])]


def upload_memory(bench: Bench) -> list[str]:
    with chromium() as browser, serving(*ZSL_APP) as server:
        upload, sizes = uploader(bench, new_page(browser), server.address), []
        for _ in range(UPLOADS):
            upload()
            sizes.append(server.megabytes())
    starts = range(0, UPLOADS, BLOCK)
    heading = ["uploads", *(f"{start + 1}-{start + BLOCK}" for start in starts)]
    row = ["median MB", *(f"{statistics.median(sizes[start : start + BLOCK]):,.0f}" for start in starts)]
    return [table("The server's memory over one viewer's 12-megapixel uploads", heading, [row])]


def uploader(bench: Bench, page: Page, address: str) -> Callable[[], float]:
    """Each call uploads another photo. They are CUB's, enlarged, with grain to give a phone's file size."""
    files = []
    for number, source in enumerate(sample_photos(bench, 5)):
        enlarged = ImageOps.pad(Image.open(source).convert("RGB"), PHONE_SIZE, color="grey")
        files.append(workspace() / f"phone-{number}.jpg")
        Image.blend(enlarged, Image.effect_noise(PHONE_SIZE, 64).convert("RGB"), 0.07).save(files[-1], quality=90)
    turns, picture = itertools.cycle(files), inside("field-guide", "img")
    page.goto(f"{address}/photo")

    def send() -> None:
        page.locator("input[type=file]").set_input_files(next(turns))
        painted(page, f"{picture}?.complete && {picture}.src !== window.shown && {inside('field-guide', '.box')}")

    def upload() -> float:
        at_rest(page)
        page.evaluate(f"void (window.shown = {picture}?.src)")
        return timed(send)

    return upload
