import pytest

from tests.support.kept_runs import stopped_job, zsl_here
from tests.support.own_data import write_own_data
from tests.support.run_pages import open_run_page
from zslengine.jobs.request import Request
from zslengine.jobs.state import Job, read_job, write_job
from zslengine.pipelines.training import launch
from zslengine.pipelines.training.sweeps import start_sweep


@pytest.fixture
def data(tmp_path):
    return write_own_data(tmp_path / "data", classes=12, unseen=3, features="npz")


def test_the_command_asks_for_the_new_folder_and_finishes_with_it(data, tmp_path):
    run = stopped_job("waiting", data=data, device="cpu")
    moved = data.rename(tmp_path / "moved")
    assert f"is not at {data}. Give its new path (--data DIR)" in zsl_here("resume", "waiting").stderr
    assert "Leave out --articles" in zsl_here("resume", "waiting", "--data", moved, "--articles", moved).stderr
    assert read_job(run).request.data == data
    assert zsl_here("resume", "waiting", "--data", moved).returncode == 0
    assert (read_job(run).state, read_job(run).request.data) == ("done", moved)


def test_the_page_and_the_command_give_it_to_a_job_or_a_whole_sweep(data, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "submit", lambda run, request: write_job(run, Job(request=request, state="cancelled")))
    runs = start_sweep(Request(method="vsc", data=data), "steps", ["1", "2"], [0], "short").runs

    def folders():
        return [read_job(run).request.data.name for run in runs]

    for name, key, label, query, expected in (
        ("one", runs[0].name, "Resume", {"job": runs[0].name}, ["one", "data"]),
        ("two", "sweep-short", "Resume 2", {"view": "Sweeps"}, ["two", "two"]),
    ):
        data = data.rename(tmp_path / name)
        page = open_run_page(monkeypatch, "train", **query)
        page.text_input(key=f"moved-data-{key}").input(f'"{data}"')
        next(button for button in page.button if button.label == label).click().run()
        assert folders() == expected
    assert zsl_here("sweeps", "short", "--resume", "--data", data.rename(tmp_path / "three")).returncode == 0
    assert folders() == ["three", "three"]
