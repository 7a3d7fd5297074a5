from tests.support.run_pages import open_run_page, texts
from tests.support.server import free_port


def test_a_visitor_cannot_fetch_and_sees_a_sketch(monkeypatch):
    monkeypatch.setenv("ZSL_MIRROR", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("ZSL_VISITORS", "1")
    app = open_run_page(monkeypatch, "photo", sample="Mallard")
    assert "has not fetched this sample" in texts(app.info)
    assert not [button for button in app.button if "sample" in button.label]
    assert "**Mallard**" in texts(app.markdown)
