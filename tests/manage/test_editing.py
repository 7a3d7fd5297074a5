import json
import shutil

import pytest

from tests.support.kept_runs import active_job, own_names, small_run, stopped_job, zsl_here
from zslengine.core.errors import UserError
from zslengine.core.files import write_bytes
from zslengine.jobs.state import Job, read_job, working_on
from zslengine.manage.caches import cache_sizes, clear_caches
from zslengine.manage.editing import delete_runs, rename_run
from zslengine.maps.layout_job import LayoutRequest, layout_job_folder
from zslengine.maps.settings import LayoutSettings
from zslengine.store.catalogue import built_in, create_numbered_run, create_run, detector_of, find_run
from zslengine.store.run import RunFolder

BAD_NAMES = [
    "",
    "..",
    "../out",
    "/tmp/out",
    "a\\b",
    "C:x",
    "a.",
    "CON",
    "nul.txt",
    "Com1",
    "lpt\u00b9",
    "\U00020000" * 64,
]


def fitting(run):
    request = LayoutRequest(run=str(run.folder), settings=LayoutSettings(projection="tsne"))
    return working_on(layout_job_folder(), Job(request=request, state="running"))


@pytest.mark.parametrize("name", BAD_NAMES)
def test_a_name_must_suit_every_file_system(name, home):
    run = small_run("mine")
    for attempt in (lambda: create_run(name), lambda: rename_run(run, name)):
        with pytest.raises(UserError, match="cannot name a run"):
            attempt()
    assert own_names(home) == ["mine"]


@pytest.mark.parametrize("name", ["Strasse", "STRASSE", "straße", "cub-aibe", "CUB-Aibe", "notes"])
def test_a_name_in_another_case_is_taken_too(name, home):
    small_run("Strasse")
    (home / "runs" / "notes").write_text("not a run")
    run = small_run("mine")
    for attempt in (lambda: create_run(name), lambda: rename_run(run, name)):
        with pytest.raises(UserError, match="exists already"):
            attempt()
    assert own_names(home) == ["Strasse", "mine", "notes"]


def test_numbering_steps_over_a_name_in_another_case():
    create_run("A-1")
    assert create_numbered_run("a").name == "a-2"


def test_renaming_keeps_what_stands_on_a_run(home):
    detector = small_run("parts", "detector")
    small_run("text", "pzsc", on=detector)
    stopped = stopped_job("later", features=str(detector.folder))
    assert zsl_here("rename", "parts", "Parts").stdout == "Parts\n"
    assert own_names(home) == ["Parts", "later", "text"]
    assert detector_of(find_run("text")).name == "Parts"
    assert find_run(read_job(stopped).request.features).name == "Parts"


@pytest.mark.parametrize("change", [lambda run: rename_run(run, "new"), lambda run: delete_runs([run])])
def test_only_idle_runs_of_the_workspace_change(change, home, tmp_path):
    detector = small_run("parts", "detector")
    outside = RunFolder(shutil.copytree(detector.folder, tmp_path / "parts"))
    with pytest.raises(UserError, match="is built in"):
        change(find_run(str(built_in("aibe").folder)))
    with pytest.raises(UserError, match="not a run in the workspace"):
        change(outside)
    with fitting(detector), pytest.raises(UserError, match="layout"):
        change(detector)
    with active_job("waiting", "queued", features=str(detector.folder)) as waiting:
        with pytest.raises(UserError, match="queued or running"):
            change(waiting)
        with pytest.raises(UserError, match="by waiting"):
            change(detector)
    shutil.rmtree(waiting.folder)
    with active_job("unsaid", method="pzsc", data=tmp_path), pytest.raises(UserError, match="by unsaid"):
        change(detector)
    assert own_names(home) == ["parts", "unsaid"]
    assert built_in("aibe").is_done
    assert outside.is_done


def test_a_needed_run_goes_only_with_those_that_need_it(home):
    detector = small_run("parts", "detector")
    marks = small_run("marks", "marks", on=detector)
    text = small_run("text", "phrases", on=detector, marks_from=marks.manifest.content_hash)
    later = stopped_job("later", features=str(detector.folder))
    for runs, users in (([marks], "text"), ([text, detector], "marks, later"), ([detector, marks, text], "later")):
        with pytest.raises(UserError, match=f"is needed by {users}\\."):
            delete_runs(runs)
        assert len(own_names(home)) == 4
    delete_runs([detector, marks, text, later])
    assert own_names(home) == []


def test_one_of_two_equal_runs_may_go(home):
    first, second = small_run("first", "detector"), small_run("second", "detector")
    small_run("text", "pzsc", on=first)
    with pytest.raises(UserError, match="needed by text"):
        delete_runs([first, second])
    delete_runs([first])
    assert detector_of(find_run("text")) == second


def test_damaged_runs_and_links_are_deleted_without_harm_elsewhere(home, tmp_path):
    (small_run("torn").folder / "manifest.json").write_text("{")
    (stopped_job("torn-job").folder / "job.json").write_text("{")
    elsewhere = RunFolder(small_run("linked").folder.rename(tmp_path / "elsewhere"))
    (home / "runs" / "linked").symlink_to(elsewhere.folder)
    assert zsl_here("delete", "torn", "torn-job", "linked", "--yes").returncode == 0
    assert own_names(home) == []
    assert (tmp_path / "elsewhere" / "manifest.json").is_file()


@pytest.mark.parametrize(("typed", "left"), [("", ["mine"]), ("\n", ["mine"]), ("no\n", ["mine"]), ("Y\n", [])])
def test_the_command_asks_before_it_deletes(typed, left, home):
    small_run("mine")
    result = zsl_here("delete", "mine", typed=typed)
    assert (own_names(home), result.returncode) == (left, len(left))


@pytest.fixture
def caches(home):
    files = {"ab12/a": 1000, "ab12/.x.partial": 24, "ab12-trunk-9/a": 300, "layouts/cd34/a": 20, "checks/a": 1}
    files["guides/ef56/a"] = 7
    for name, size in files.items():
        write_bytes(home / "cache" / name, bytes(size))
    return {"features": 1024, "teacher": 300, "layouts": 20, "checks": 1, "guides": 7}


def test_caches_are_measured_and_cleared_one_by_one_or_all(caches, home, tmp_path):
    run = small_run("mine")
    write_bytes(tmp_path / "precious" / "a", b"kept")
    (home / "cache" / "link").symlink_to(tmp_path / "precious")
    assert json.loads(zsl_here("cache", "--json").stdout) == caches
    assert clear_caches(["teacher"]) == 300
    assert cache_sizes() == caches | {"teacher": 0}
    assert json.loads(zsl_here("cache", "--clear", "all", "--json").stdout) == dict.fromkeys(caches, 0)
    assert [file for file in (home / "cache").rglob("*") if not file.is_dir()] == []
    assert (tmp_path / "precious" / "a").read_bytes() == b"kept"
    assert run.hash_content() == run.manifest.content_hash


def test_no_cache_is_cleared_under_a_job(caches):
    with active_job("busy"), pytest.raises(UserError, match="in use by busy"):
        clear_caches(caches)
    with fitting(built_in("aibe")), pytest.raises(UserError, match="layout"):
        clear_caches(caches)
    assert cache_sizes() == caches
