"""What the Train page shows when a value, a folder or a connection is wrong."""

import socket

from playwright.sync_api import expect

from tests.manage.test_packed_sweeps import member
from tests.support.commands import wait_until
from tests.support.kept_runs import stopped_job
from tests.support.own_data import write_own_data
from tests.support.pages import choose, enter, open_tab, settled
from zslengine.jobs.state import read_job


def test_each_setback_is_named_and_mended_in_place(page, start_app, screenshot, tmp_path):
    member("low", 0, 10.0), member("high", 1, 100.0)
    data = write_own_data(tmp_path / "data", classes=12, unseen=3, features="npz")
    stopped, moved = stopped_job("waiting", data=data, device="cpu"), data.rename(tmp_path / "moved")
    with socket.socket() as mirror:  # it never listens, so each connection is refused
        mirror.bind(("127.0.0.1", 0))
        address = start_app(ZSL_MIRROR=f"http://127.0.0.1:{mirror.getsockname()[1]}")[1]

        page.goto(f"{address}/train?job=waiting")
        choose(page, "Sweep", "usa_weight")
        enter(page, "Values", "1,10,100,")
        settled(page)
        page.get_by_role("button", name="Start sweep").click()
        expect(page.get_by_text("usa_weight has an empty value")).to_be_visible()
        screenshot("setback-value")

        open_tab(page, "Sweeps")
        plot = page.locator(".js-plotly-plot:visible")
        expect(plot.locator(".ytick").first).to_be_visible()
        screenshot("setback-sweep")
        assert plot.evaluate("plot => plot._fullLayout.yaxis.range") == [0, 100]

        open_tab(page, "Get data")
        page.get_by_text("Wikipedia articles", exact=True).click()
        page.get_by_text("xlsa17 splits and features").click()
        settled(page)
        page.locator(".st-key-download-start button").click()
        expect(page.get_by_text("(the connection was refused). Retry")).to_be_visible()
        screenshot("setback-retry")
        expect(page.get_by_test_id("stAlert").filter(has_text="the connection was refused")).to_be_visible()
        screenshot("setback-refused")
        assert "Errno" not in page.get_by_test_id("stMain").inner_text()

    open_tab(page, "Jobs")
    page.get_by_role("textbox", name="The data folder is no longer at").fill(str(moved))
    screenshot("setback-moved")
    page.get_by_role("button", name="Resume").click()
    wait_until(lambda: read_job(stopped).request.data == moved)
