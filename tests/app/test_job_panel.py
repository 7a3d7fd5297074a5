import pytest
from streamlit.testing.v1 import AppTest

from zslengine.core.workspace import bundled
from zslengine.store.catalogue import BUILT_IN, built_in

HEADLINES = {"detector": "pck", "locator": "pck", "marks": "colour_agreement"}


@pytest.fixture(autouse=True)
def widgets(monkeypatch):
    monkeypatch.syspath_prepend(bundled("app"))


@pytest.mark.parametrize("method", BUILT_IN)
def test_each_kind_of_finished_run_shows_its_figure(method):
    app = AppTest.from_file(str(bundled("app") / "main.py"), default_timeout=120).switch_page("views/train.py")
    app.query_params["job"] = BUILT_IN[method]
    app.run()
    assert [problem.value for problem in (*app.exception, *app.error)] == []
    assert app.metric[0].value == f"{built_in(method).metrics[HEADLINES.get(method, 'zsl')]:.1f}%"


@pytest.mark.parametrize(
    "script",
    [
        "from widgets.train.downloads import download_panel; download_panel()",
        "from widgets.train.job_panel import job_panel; job_panel(None)",
    ],
)
def test_the_owners_panels_refuse_a_visitor_on_any_page(monkeypatch, script):
    monkeypatch.setenv("ZSL_VISITORS", "1")
    app = AppTest.from_string(script, default_timeout=120).run()
    assert "Only the owner" in app.exception[0].value
    assert not app.button
