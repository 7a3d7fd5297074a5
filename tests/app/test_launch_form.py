"""The Train page's form, checked by the real planner. No job's process starts."""

import pytest
from streamlit.testing.v1 import AppTest

from zslengine.core.workspace import bundled
from zslengine.pipelines import launch
from zslengine.runs.sources import remember_source


@pytest.fixture
def submitted(monkeypatch):
    requests = []
    monkeypatch.setattr(launch, "submit", lambda run, request: requests.append(request))
    return requests


@pytest.fixture
def form(monkeypatch):
    monkeypatch.syspath_prepend(bundled("app"))
    app = AppTest.from_file(str(bundled("app") / "main.py"), default_timeout=120)
    return app.switch_page("views/train.py").run()


def start(form, method, name):
    form.selectbox(key="method").select(method).run()
    form.text_input(key="name").input(name)
    form.button(key="start").click().run()
    assert not form.exception
    return [error.value for error in form.error]


def test_every_recogniser_starts_on_the_built_in_features_with_no_override(form, submitted):
    methods = ["aibe", "pzsc", "eszsl", "zslns", "vsc"]
    for method in methods:
        assert start(form, method, method) == []
    assert [(request.method, request.data, request.settings) for request in submitted] == [
        (method, None, {}) for method in methods
    ]


def test_methods_that_learn_from_photos_need_a_folder(form, submitted, cub):
    assert "Give a data folder" in start(form, "teacher", "no-photos")[0]
    remember_source("data", cub)
    form.text_input(key="teacher.uvc_weight").input("0")
    form.text_input(key="backbone").input("timm/resnet50.a1_in1k")
    for method in ("teacher", "detector"):
        assert start(form, method, method) == []
    teacher, detector = submitted
    assert (teacher.data, teacher.backbone, teacher.settings) == (cub, "timm/resnet50.a1_in1k", {"uvc_weight": ["0"]})
    assert (detector.data, detector.settings) == (cub, {})
