import http.client
import shutil
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.pages import downloaded, open_page, settled
from tests.support.runs import copy_of
from zslengine.core.sources import remember_source, remembered_source
from zslengine.store.catalogue import built_in

TILE = "An uploaded bird with its detected parts"


def handshake(address, host):
    """The status with which the app answers a browser that knows it by this name."""
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)) as link:
        link.request("GET", "/_stcore/stream", headers=headers | {"Host": host, "Sec-WebSocket-Key": "A" * 22 + "=="})
        return link.getresponse().status


def test_a_visitor_cannot_train_download_or_name_a_folder(page, start_app, home, screenshot):
    address = start_app("--public-name", "birds.example.org")[1]
    assert [handshake(address, host) for host in ("birds.example.org", "other.example.org")] == [101, 403]

    for query in ("", "?view=Get+data", "?job=cub-aibe&own_data=true&method=detector"):
        page.goto(f"{address}/train{query}")
        expect(page.get_by_text("Training is closed to visitors")).to_be_visible()
        settled(page)
        expect(page.get_by_test_id("stMain").locator("input, textarea, .stButton, [role=tab]")).to_have_count(0)
    screenshot("visitor-train")

    page.goto(address)
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    expect(page.get_by_role("button", name="New layout")).to_have_count(0)

    page.goto(f"{address}/parts?folder-data=/elsewhere")
    expect(page.get_by_text("Its owner can add them")).to_be_visible()
    expect(page.get_by_role("textbox", name="Data folder")).to_have_count(0)
    expect(page.get_by_role("link", name="Download CUB")).to_have_count(0)
    screenshot("visitor-parts")
    assert remembered_source("data") is None
    assert not list(home.glob("runs/*"))


def test_no_path_of_the_server_reaches_a_visitor(page, start_app, home, tmp_path):
    backbone, notes = str(tmp_path / "my models" / "dino"), [f"Articles are from {tmp_path}/articles."]
    copy_of("pzsc", home, "mine", backbone=backbone, notes=notes)
    (copy_of("pzsc", home, "torn").folder / "evaluation.safetensors").write_bytes(b"torn")
    outside = shutil.copytree(built_in("detector").folder, tmp_path / "outside")
    remember_source("data", tmp_path / "gone")
    received = []
    page.on("websocket", lambda link: link.on("framereceived", lambda frame: received.append(frame)))
    address = start_app("--visitors")[1]

    page.goto(f"{address}/results?runs=mine&runs=cub-pzsc")
    expect(page.get_by_text("Articles are from (a private path).")).to_be_visible()
    files = [downloaded(page, table, kind) for table in ("figures", "settings") for kind in ("CSV", "LaTeX")]
    assert all("(a private path), frozen" in file and str(tmp_path) not in file for file in files)
    page.goto(f"{address}/terms?run=mine")
    expect(page.get_by_text("Articles are from (a private path).")).to_be_visible()
    for broken in ("results?runs=torn&view=Curves", "parts"):
        page.goto(f"{address}/{broken}")
        expect(page.get_by_text("Please tell the owner")).to_be_visible()
    assert any(b"Articles are from" in frame for frame in received)
    assert not any(tmp_path.name.encode() in frame.replace(b"\\", b"") for frame in received)

    page.goto(f"{address}/parts?{urlencode({'run': outside})}")
    expect(page.get_by_role("combobox", name="Run")).to_have_value("cub-detector")


def test_an_upload_is_its_visitors_alone(page, other_page, start_app, cardinal):
    address = start_app("--visitors")[1]
    page.goto(f"{address}/photo")
    page.locator("input[type=file]").set_input_files(cardinal)
    expect(page.get_by_test_id("stProgress").first).to_contain_text("Cardinal")
    settled(page)
    open_page(page, "Parts")
    expect(page.get_by_alt_text(TILE)).to_be_visible()

    other_page.goto(f"{address}/parts")
    expect(other_page.get_by_text("needs the photos of CUB")).to_be_visible()
    expect(other_page.get_by_alt_text(TILE)).to_have_count(0)


@pytest.mark.skipif(not psutil.LINUX, reason="limits the size of another process's files")
def test_a_large_upload_never_touches_the_disk(page, start_app):
    server, address = start_app("--visitors")
    page.goto(f"{address}/photo")
    field = page.locator("input[type=file]")
    expect(field).to_be_attached()
    psutil.Process(server.pid).rlimit(psutil.RLIMIT_FSIZE, (2**20, 2**20))
    with page.expect_response(lambda response: response.request.method == "PUT") as answer:
        field.set_input_files({"name": "large.jpg", "mimeType": "image/jpeg", "buffer": bytes(3 * 2**20)})
    assert answer.value.status == 204
