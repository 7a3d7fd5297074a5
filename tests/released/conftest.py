import pytest

from tests.released.surface import lay_out_workspace


@pytest.fixture
def stored(home, monkeypatch):
    """The folder that holds the released workspace, which is in use, and its data. It is also the current folder."""
    lay_out_workspace(home.parent)
    monkeypatch.chdir(home.parent)
    return home.parent
