"""Open a page of the app in this process."""

from streamlit.testing.v1 import AppTest

from zslengine.core.workspace import bundled


def open_run_page(monkeypatch, page, **choices):
    """It must show no error."""
    monkeypatch.syspath_prepend(bundled("app"))
    app = AppTest.from_file(str(bundled("app") / "main.py"), default_timeout=120).switch_page(f"views/{page}.py")
    app.query_params.update(choices)
    app.run()
    assert [problem.value for problem in (*app.exception, *app.error)] == []
    return app


def texts(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace(":red[]", "")
