import shutil
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.commands import zsl
from tests.support.explorer import SVG, centred_on, drawn, has_loaded, lasso, lonely_mistake, middle, saved, svg_panels
from tests.support.made_up_runs import NAMES, made_up_dataset, made_up_run
from zslengine.analysis.embeddings.pairs import join, make_pair
from zslengine.charts import report
from zslengine.data.benchmarks.cub import read_cub
from zslengine.store.catalogue import built_in

MARKUP = "</script><img/src=x/onerror=alert(1)>**$b$**{{7*7}}&amp;"


@pytest.fixture
def offline(browser):
    """A browser with no network, in which no script may fail or ask for anything."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    page, problems = context.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request))
    yield page
    context.close()
    assert problems == []


@pytest.mark.parametrize("folder", [None, "cub-frames"])
def test_the_report_explores_offline(offline, tmp_path, request, folder):
    pair, file = make_pair(built_in("aibe")), tmp_path / "report.html"
    atlas, data = pair.atlas, folder and request.getfixturevalue("real_data") / folder
    result = zsl("export", "cub-aibe", "--html", file, *(("--photos", "--data", data) if data else ()))
    assert result.returncode == 0, result.stderr
    dot = lonely_mistake(pair, join(atlas.paths, read_cub(data).paths) >= 0 if data else True)

    offline.goto(f"{file.as_uri()}#{centred_on(atlas, dot)}")
    expect(offline.locator(".panel header").last).to_contain_text(f"{atlas.run.metrics['zsl']:.1f}%")
    offline.mouse.move(*middle(offline))
    tooltip, drawer = offline.locator(".tooltip"), offline.get_by_role("complementary", name="Selection")
    expect(tooltip).to_contain_text(atlas.species[atlas.labels[dot]])
    assert has_loaded(tooltip.locator("img")) if data else not offline.locator("img").count()
    offline.mouse.click(*middle(offline))
    expect(drawer.locator(".neighbours button")).to_have_count(6)
    expect(drawer).to_contain_text("Wah et al." if data else "made without photos")

    offline.get_by_role("button", name="Fit").click()
    lasso(offline, reach=60)
    heading = drawer.get_by_role("heading", name="photos", level=3).inner_text()
    drawn(offline)
    offline.reload()
    expect(drawer.get_by_role("heading")).to_have_text(heading)
    expect(offline.get_by_role("table", name="The four biases")).to_contain_text("Semantic bias")
    expect(offline.locator("#curves .scatterlayer")).to_have_count(3)


def test_a_run_with_no_map_has_curves_and_tables_that_sort(offline, tmp_path):
    run, file = built_in("pzsc"), tmp_path / "report.html"
    file.write_text(report.html_report(run), encoding="utf-8")
    offline.goto(file.as_uri())
    table, by_part = offline.get_by_role("table", name="Part by part"), run.metrics["zsl_by_part"]
    table.get_by_role("button", name="Unseen accuracy").click()
    expect(table.locator("td:first-child")).to_have_text(sorted(by_part, key=by_part.get))
    expect(offline.locator("#curves")).to_contain_text(f"AUSUC {run.metrics['ausuc']:.3f}")


def test_the_buttons_export_and_names_stay_text_in_the_page_and_the_report(page, offline, start_app, tmp_path):
    run = made_up_run("marked", made_up_dataset(names=(*NAMES[:-1], MARKUP)))
    page.goto(start_app()[1] + "/?run=marked")
    page.get_by_role("button", name="Export").click()
    assert MARKUP in pd.read_parquet(saved(page, "Embeddings as Parquet"))["class"].tolist()
    assert zipfile.ZipFile(saved(page, "Embeddings for the Projector")).namelist() == ["vectors.tsv", "metadata.tsv"]
    offline.goto(shutil.copy(saved(page, "Offline report"), tmp_path / f"{run.name}.html").as_uri())
    page.keyboard.press("Escape")
    for shown in (page, offline):
        shown.get_by_role("button", name=MARKUP, exact=True).click()
        expect(shown.locator(".tile b").first).to_have_text(MARKUP)
        assert shown.locator("img[src^=x]").count() == 0
        drawn(shown)
        assert MARKUP in [text.text for text in svg_panels(shown)[0].iter(f"{SVG}text")]


def test_a_visitor_cannot_put_photos_in_a_report(page, start_app, real_data):
    for options, boxes in (((), 1), (("--visitors",), 0)):
        page.goto(start_app("--data", real_data / "cub-frames", *options)[1])
        page.get_by_role("button", name="Export").click()
        expect(page.get_by_role("button", name="Offline report")).to_be_visible()
        expect(page.get_by_text("Put the photos in the report")).to_have_count(boxes)


def test_a_report_of_many_photos_says_that_it_draws_a_sample(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_DOTS", 30)
    file = tmp_path / "report.html"
    file.write_text(report.html_report(made_up_run("many")), encoding="utf-8")
    offline.goto(f"{file.as_uri()}#show=all")
    expect(offline.get_by_text("A random sample of 30 photos is drawn")).to_be_in_viewport()
    assert len(svg_panels(offline)[0].findall(f"{SVG}g/{SVG}circle")) == 30
