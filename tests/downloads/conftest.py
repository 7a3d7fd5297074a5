import pytest

from tests.downloads.imitation import Imitation
from zslengine.data.downloads import web, wikipedia


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every test has one, so that no command can reach the real hosts."""
    monkeypatch.setattr(web, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(web, "RECONNECTING", web.RECONNECTING.new(backoff_factor=0))
    monkeypatch.setattr(wikipedia, "SECONDS_BETWEEN_REQUESTS", 0)
    with Imitation() as server:
        monkeypatch.setenv("ZSL_MIRROR", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture
def into(tmp_path):
    return tmp_path / "into"
