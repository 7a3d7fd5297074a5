import json
import random
import threading

import psutil
import pytest
from streamlit.testing.v1 import AppTest

from tests.downloads.imitation import CONTACT, xlsa17_zip
from tests.support.commands import wait_until
from zslengine.core.errors import UserError
from zslengine.core.sources import remembered_source
from zslengine.core.workspace import bundled
from zslengine.jobs.queue import cancel
from zslengine.jobs.state import read_job
from zslengine.pipelines.downloads import DownloadRequest, download_job_folder, start_download


def latest_download():
    return read_job(download_job_folder(), DownloadRequest)


@pytest.fixture
def open_panel(monkeypatch):
    """Each call is a refresh: a new session that knows only what is on disk."""
    monkeypatch.syspath_prepend(bundled("app"))

    def open_panel():
        page = AppTest.from_string(
            "from widgets.train.downloads import download_panel; download_panel()", default_timeout=60
        )
        assert not page.run().exception
        return page

    yield open_panel
    cancel(download_job_folder())


@pytest.fixture
def stalled(server):
    server.files["xlsa17.zip"] = xlsa17_zip(random.Random(0).randbytes(300_000))
    server.cuts, server.stall = [200_000], threading.Event()
    start_download(DownloadRequest(items=["xlsa17"]))
    wait_until(lambda: latest_download().stage.startswith("Downloading"))


def wait_for_the_end():
    wait_until(lambda: not latest_download().is_active)


def test_terms_are_shown_and_bad_input_starts_nothing(open_panel):
    page = open_panel()
    assert any("non-commercial" in caption.value for caption in page.caption)
    page.button(key="download-start").click().run()
    assert "your own email" in page.error[0].value
    page.text_input(key="download-contact").set_value(CONTACT)
    page.text_input(key="download-classes").set_value("**nowhere**")
    page.button(key="download-start").click().run()
    assert r"\*\*nowhere\*\*" in page.error[0].value
    assert latest_download() is None


def test_one_button_fetches_what_it_can_and_lists_the_rest(server, open_panel, tmp_path):
    server.files["xlsa17.zip"] = xlsa17_zip()  # and no CUB
    server.add_page("Blue jay")
    (tmp_path / "classes.txt").write_text("Jaybird\n**Snark**\n")
    page = open_panel()
    page.text_input(key="download-contact").set_value(CONTACT)
    page.text_input(key="download-classes").set_value(str(tmp_path / "classes.txt"))
    page.text_area(key="download-titles").set_value("Jaybird=Blue jay\n")
    page.button(key="download-start").click().run()
    wait_for_the_end()

    page = open_panel()
    assert "status 404" in page.error[0].value
    assert "xlsa17 is in" in page.success[0].value
    assert page.dataframe[0].value[["Class", "Article"]].to_numpy().tolist() == [["**Snark**", "missing"]]
    assert page.text_area(key="download-titles").value == "Jaybird=Blue jay"
    assert CONTACT not in server.file_requests[0]["User-Agent"]


def test_a_download_survives_a_refresh_is_cancelled_and_continues(server, open_panel, stalled):
    with pytest.raises(UserError, match="running already"):
        start_download(DownloadRequest(items=["cub"]))
    page = open_panel()
    page.button(key="download-cancel").click().run()
    assert "cancelled" in page.warning[0].value
    assert remembered_source("split_lists") is None

    page.button(key="download-start").click().run()
    wait_for_the_end()
    assert latest_download().state == "done"
    assert "Range" in server.file_requests[-1]


def test_a_download_whose_process_died_is_interrupted(open_panel, stalled):
    psutil.Process(latest_download().pid).kill()
    wait_for_the_end()
    assert "interrupted" in open_panel().warning[0].value


@pytest.mark.parametrize("state", ["failed", "running"])
def test_a_download_in_the_earlier_format_refills_the_form_and_shows_its_outcome(open_panel, home, state):
    order = {"items": ["articles", "xlsa17"], "contact": CONTACT, "class_list": None, "titles": ["17=Cardinal"]}
    articles = {"folder": str(home), "classes": 2, "findings": [{"name": "Moa", "verdict": "missing", "reason": "No."}]}
    record = {"order": order, "started": 1.5, "state": state, "pid": 1, "stage": "Unpacking", "done": 0, "total": 0}
    outcome = {"folders": {"xlsa17": str(home)}, "articles": articles, "errors": ["Refused."]}
    (home / "download-job").mkdir(parents=True)
    (home / "download-job/job.json").write_text(json.dumps(record | outcome))
    page = open_panel()
    assert [box.value for box in page.checkbox] == [True, False, True]
    assert page.text_input(key="download-contact").value == CONTACT
    assert page.text_area(key="download-titles").value == "17=Cardinal"
    assert "Refused" in page.error[0].value
    assert "xlsa17 is in" in page.success[0].value
    assert page.dataframe[0].value["Class"].tolist() == ["Moa"]
    assert ("interrupted" in page.warning[0].value) == (state == "running")
