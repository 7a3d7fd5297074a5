import csv

import numpy as np
from playwright.sync_api import expect

from tests.support.explorer import SVG, centred_on, drawn, has_loaded, lasso, middle, saved, svg_panels
from tests.support.own_data import write_own_data
from tests.support.own_runs import own_run, without_unseen_photos
from zslengine.analysis.embeddings.pairs import make_pair
from zslengine.charts.report import html_report


def test_unlabelled_photos_are_coloured_by_prediction_and_download(
    page, start_app, screenshot, tmp_path, tiny_backbone
):
    data = write_own_data(tmp_path / "data", classes=12, unseen=3, unlabelled=60)
    run = own_run("aibe", without_unseen_photos(data), "mine", backbone=tiny_backbone)
    pair, errors = make_pair(run), []
    page.on("pageerror", errors.append)
    _, url = start_app()

    page.goto(f"{url}/?run=mine")
    drawn(page)
    screenshot("unlabelled")
    expect(page.get_by_role("button", name="Unlabelled")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("button", name="Unseen", exact=True)).to_be_disabled()
    expect(page.locator(".stage")).to_contain_text("60 unlabelled photos, named among 3 unseen classes")
    assert not any(word in page.locator(".explorer").inner_text() for word in ("ccuracy", "wrong", "species"))
    for model, panel in zip(pair.models, svg_panels(page), strict=True):
        by_colour = [len(layer) for layer in panel.findall(f"{SVG}g[@class='photos']")]
        assert sorted(filter(None, by_colour)) == sorted(filter(None, pair.named_counts(model)))

    page.get_by_label("Colour").select_option("change")
    page.get_by_role("button", name="same in both").click()
    drawer = page.get_by_role("complementary", name="Selection")
    expect(drawer).to_contain_text("Disagreements come first")
    assert has_loaded(drawer.locator("img").first)
    screenshot("unlabelled-selection")
    page.get_by_role("button", name="Seen", exact=True).click()
    expect(page.locator(".panel header").last).to_contain_text(f"accuracy {run.metrics['seen']:.1f}%")

    dot = int(np.flatnonzero(pair.atlas.within("unlabelled"))[0])
    page.goto(f"{url}/?run=mine&dot={dot}&{centred_on(pair.atlas, dot, 2)}")
    expect(drawer).to_contain_text("unlabelled/000.jpg")
    expect(drawer.locator(".answers")).to_contain_text(pair.atlas.species[pair.models[1].contests["unseen"].named[dot]])
    assert has_loaded(drawer.locator("img").first)
    expect(page.get_by_role("button", name="Open on the Photo page")).to_have_count(0)
    screenshot("unlabelled-photo")

    page.goto(f"{url}/results?runs=mine&view=Predictions")
    rows = list(csv.DictReader(saved(page, "Predictions as CSV").read_text(encoding="utf-8-sig").splitlines()))
    assert sum(row["role"] == "unlabelled" for row in rows) == 60
    screenshot("unlabelled-results")
    page.goto(f"{url}/results?runs=mine&runs=cub-pzsc")
    expect(page.get_by_role("button", name="Offline report")).to_have_count(2)
    screenshot("unlabelled-side-by-side")
    assert errors == []


def test_a_report_explores_unlabelled_beside_labelled_photos(other_page, tmp_path):
    data = write_own_data(tmp_path / "data", unseen=2, unlabelled=20, features="npz")
    run, rival, file = own_run("aibe", data), own_run("eszsl", data), tmp_path / "report.html"
    file.write_text(html_report(run, versus=rival), encoding="utf-8")
    page, errors = other_page, []
    page.on("pageerror", errors.append)

    page.goto(f"{file.as_uri()}#colour=right")
    expect(page.get_by_label("Colour")).to_have_value("species")
    lasso(page, reach=page.locator(".surface").first.bounding_box()["height"] / 2 - 4)
    page.get_by_role("button", name="Unseen", exact=True).click()
    expect(page.locator(".panel header").last).to_contain_text(f"accuracy {run.metrics['zsl']:.1f}%")
    expect(page.locator(".stage")).to_contain_text("16 unseen test photos")
    page.mouse.move(*middle(page))
    page.get_by_role("button", name="Unlabelled").click()
    page.get_by_role("table", name="Class by class").locator("tbody tr").first.click()
    expect(page.get_by_role("complementary", name="Selection")).to_contain_text("predicted for 10 photos")
    assert errors == []
