import json
import os
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_works_away_from_the_checkout(page, start_app, cardinal, tmp_path):
    def run(*arguments, **variables):
        return subprocess.check_output(arguments, cwd=tmp_path, env=os.environ | variables, text=True)

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT)
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl"))
    assert {folder.name for folder in site.iterdir() if folder.suffix != ".dist-info"} == {"bin", "zslengine"}
    where = "from zslengine.core.workspace import bundled; print(bundled('app'))"
    assert run(sys.executable, "-c", where, PYTHONPATH=str(site)).strip() == str(site / "zslengine" / "app")

    grounding = json.loads(run(site / "bin/zsl", "ground", cardinal, "--json", PYTHONPATH=str(site)))
    assert grounding["species"][0]["name"] == "Cardinal"
    page.goto(start_app(command=[site / "bin/zsl"], PYTHONPATH=str(site))[1])
    expect(page.locator(".panel h2")).to_have_text(["Without USA", "With USA"])
