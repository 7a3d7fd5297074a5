import csv
import io
import shutil

from playwright.sync_api import expect

from tests.support.pages import chart, choose, downloaded, open_tab
from zslengine.runs.catalogue import built_in
from zslengine.runs.run import Run


def rows_of(page, table):
    return list(csv.DictReader(io.StringIO(downloaded(page, table, "CSV"))))


def test_the_built_in_runs_are_compared_with_each_other_and_with_the_papers(page, start_app, screenshot):
    page.goto(start_app()[1] + "/results")
    aibe, pzsc = built_in("aibe").metrics, built_in("pzsc").metrics
    expect(page.get_by_role("row").filter(has_text="cub-aibe, without USA")).to_contain_text("inductive")
    assert {row["Run"]: row["H"] for row in rows_of(page, "figures")} == {
        "cub-aibe": f"{aibe['h']:.1f}",
        "cub-aibe, without USA": f"{aibe['without_usa']['h']:.1f}",
        "cub-pzsc": f"{pzsc['h']:.1f}",
    }
    screenshot("results")

    open_tab(page, "Curves")
    expect(chart(page, "seen-unseen").locator(".legendtext")).to_have_text(
        [f"cub-aibe: AUSUC {aibe['ausuc']:.3f}", f"cub-pzsc: AUSUC {pzsc['ausuc']:.3f}"]
    )
    expect(page.locator(".gtitle", has_text="Unseen alignment loss")).to_be_visible()
    screenshot("results-curves")

    open_tab(page, "Per class")
    expect(chart(page, "classes").locator(".point")).to_have_count(2 * 50)
    screenshot("results-per-class")
    page.get_by_text("All classes").click()
    expect(chart(page, "classes").locator(".point")).to_have_count(2 * 200)

    open_tab(page, "Confusions")
    page.get_by_text("Unseen classes").click()
    expect(chart(page, "confusion").locator("g.ytick")).to_have_count(50)
    screenshot("results-confusions")

    open_tab(page, "Published")
    expect(page.get_by_text("Not like for like")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="AIBE, Table 5, Table 6").first).to_contain_text("ResNet-101")
    screenshot("results-published")
    choose(page, "Data set and split", "CUB SCE")
    expect(page.get_by_role("row").filter(has_text="PZSC-DET")).to_contain_text("9.7")
    page.reload()
    expect(page.get_by_text("None of the chosen runs is on CUB SCE")).to_be_visible()
    assert r"ESZSL & Head to beak, Table 2 & 7.4 & inductive" in downloaded(page, "published", "LaTeX")


def test_a_runs_name_stays_text_and_a_damaged_run_is_named(page, start_app, home):
    name = "=__my__ $run$ & co"
    run = Run(shutil.copytree(built_in("pzsc").folder, home / "runs" / name))
    run.write_json("manifest", run.read_json("manifest") | {"seed": 7})
    (run.folder / "evaluation.safetensors").write_bytes(b"torn")
    page.goto(start_app()[1] + "/results?runs=cub-pzsc")
    choose(page, "Runs", name)
    page.keyboard.press("Escape")
    expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
    expect(page.get_by_role("columnheader", name=name, exact=True)).to_be_visible()
    assert rows_of(page, "settings") == [{"Setting name": "seed", "cub-pzsc": "0", f"'{name}": "7"}]
    assert r"=\_\_my\_\_ \$run\$ \& co & Text model" in downloaded(page, "figures", "LaTeX")
    open_tab(page, "Curves")
    expect(page.get_by_text(f"The run {name} has a damaged evaluation")).to_be_visible()
