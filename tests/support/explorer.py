"""Use the embedding explorer as a person does, in the app or in a report. Its maps are canvases."""

from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

SVG = "{http://www.w3.org/2000/svg}"


def shares(atlas, projection="tsne"):
    """Each photo's place as the address gives it."""
    photos = atlas.layouts[projection].photos
    return (photos - photos.min(axis=0)) / np.ptp(photos, axis=0)


def centred_on(atlas, dot, zoom=200):
    x, y = shares(atlas)[dot]
    return f"zoom={x:.5f}_{y:.5f}_{zoom}"


def lonely_mistake(pair, among):
    """An unseen photo that only the left model gets wrong, with no other dot close to it."""
    left, right = (model.contests["unseen"].right[-1] for model in pair.models)
    dots, places = np.flatnonzero(~left & right & among), shares(pair.atlas)
    return int(max(dots, key=lambda dot: np.sort(np.linalg.norm(places - places[dot], axis=1))[1]))


def drawn(page):
    """Wait for the maps, and give the left one's box."""
    expect(page.locator(".panel h2").first).to_be_visible()
    page.wait_for_timeout(600)  # the address, and the room left by the tour, are followed four times a second
    return page.locator(".surface").first.bounding_box()


def middle(page):
    box = drawn(page)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def lasso(page, reach):
    """Draw a square around the middle of the left map."""
    x, y = middle(page)
    page.get_by_role("button", name="Lasso").click()
    page.mouse.move(x - reach, y - reach)
    page.mouse.down()
    for dx, dy in ((1, -1), (1, 1), (-1, 1)):
        page.mouse.move(x + dx * reach, y + dy * reach, steps=2)
    page.mouse.up()


def photo_layers(page):
    """What each map shows of the photos."""
    drawn(page)
    return page.locator(".surface canvas:first-child").evaluate_all("all => all.map(canvas => canvas.toDataURL())")


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name, exact=True).click()
    return download.value.path()


def svg_panels(page):
    return ElementTree.parse(saved(page, "SVG")).findall(f"{SVG}g[@class='panel']")


def has_loaded(image):
    expect(image).to_be_visible()
    return image.evaluate("image => image.decode().then(() => image.naturalWidth > 20)")
