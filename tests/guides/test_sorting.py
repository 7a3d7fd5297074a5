import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support.commands import wait_until
from tests.support.guides import BIRDS, DESCRIPTIONS, write_empty_photo, write_photos, zsl_here
from zslengine.core.errors import UserError
from zslengine.manage.caches import clear_caches
from zslengine.pipelines.guide_jobs import sort_jobs, start_sorting
from zslengine.pipelines.guides.additions import add_to_guide
from zslengine.pipelines.guides.names import NameReader
from zslengine.pipelines.sorting.exports import megadetector_json, sort_csv
from zslengine.pipelines.sorting.folder_map import folder_map
from zslengine.pipelines.sorting.sorted_folder import open_sort
from zslengine.pipelines.sorting.sorter import sort_folder
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import change_guide, open_guide
from zslengine.store.guides.guide import NO_BIRD, NOT_LISTED, Species
from zslengine.store.guides.sorts import SortRequest, stored_sorts


def sort(folder, guide="garden", **options):
    return sort_folder(SortRequest(folder=folder, guide=guide, **options))


def contents(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("flags", [[], ["--alone"], ["--use", "photos"]])
def test_every_photo_gets_a_row_and_stays_as_it_was(garden, trip, tmp_path, flags):
    before = contents(trip)
    result = zsl_here("sort", trip, "--guide", "garden", "--csv", tmp_path / "out.csv", *flags)
    assert result.returncode == 0, result.stderr
    assert "notes.txt" in result.stderr
    rows = {row["photo"]: row for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))}
    assert len(rows) == 22
    assert [rows[f"{name}/0.png"]["species"] for name in BIRDS] == list(BIRDS)
    assert [rows[path]["status"] for path in ("Redbird/0.png", "stranger/0.png", "empty.png", "broken.jpg")] == [
        *("named", "not listed", "no bird", "unreadable")
    ]
    assert {rows["stranger/0.png"][key] for key in ("species", "runner_up")} < set(BIRDS)
    assert rows["empty.png"]["species"] == rows["empty.png"]["score"] == ""
    assert contents(trip) == before


def test_alone_a_photos_answer_does_not_depend_on_the_folder(garden, trip):
    whole, part = sort(trip, alone=True).find("Redbird/1.png"), sort(trip / "Redbird", alone=True).find("1.png")
    assert whole.unlisted == pytest.approx(part.unlisted, rel=1e-3)
    assert whole.unlisted != pytest.approx(sort(trip).find("Redbird/1.png").unlisted, rel=1e-3)


def test_a_stopped_sort_goes_on_and_a_second_reads_only_what_is_new(garden, trip, grounder):
    grounder.looks, grounder.dies_after = 0, 8
    with pytest.raises(KeyboardInterrupt):
        sort(trip)
    assert stored_sorts() == {}
    grounder.dies_after = None
    sort(trip)
    assert grounder.looks == 21
    (trip / "Redbird").rename(trip / "moved")
    write_photos(trip / "new", BIRDS["Redbird"], [20, 21])
    shutil.copy(trip / "new/20.png", trip / "empty.png")
    again = sort(trip)
    assert (grounder.looks, again.find("empty.png").species, len(stored_sorts())) == (23, "Redbird", 1)


def test_a_correction_teaches_the_guide_updates_the_rest_and_is_kept(garden, trip):
    corrected = sort(trip).correct({"stranger/0.png": "Pelican", "Redbird/4.png": NO_BIRD, "empty.png": "redbird"})
    assert len(open_guide("garden").get("Pelican").examples) == 1
    for folder in (corrected, open_sort(corrected.name), sort(trip)):
        assert {folder.find(f"stranger/{number}.png").species for number in range(5)} == {"Pelican"}
        assert folder.named_by(folder.find("stranger/0.png")) == ["correction"]
        assert (folder.find("Redbird/4.png").status, folder.find("empty.png").species) == ("no bird", "Redbird")
    undone = corrected.correct({"stranger/0.png": None, "Bluebird/0.png": NOT_LISTED})
    assert not open_guide("garden").get("Pelican").examples
    assert [undone.find(path).status for path in ("stranger/0.png", "Bluebird/0.png")] == ["not listed"] * 2
    with pytest.raises(UserError, match="could not be read"):
        undone.correct({"broken.jpg": "Redbird"})


def test_a_visitors_correction_changes_nothing_on_disk(garden, trip, home):
    folder = sort(trip)
    before = contents(home)
    trial = folder.taught(folder.guide, {"stranger/0.png": "Pelican"})
    assert open_sort(folder.name, trial, ArrayCache(persist=False)).find("stranger/1.png").species == "Pelican"
    assert contents(home) == before


def test_review_starts_with_doubt_and_tells_the_rivals_apart(garden, trip):
    change_guide("garden", lambda guide: guide.adding([Species("Twin", description=DESCRIPTIONS["Redbird"])]))
    folder = sort(trip, use=["descriptions"], alone=True)
    doubtful = folder.for_review()[: folder.counts["doubtful"]]
    assert {photo.status for photo in doubtful} == {"doubtful"}
    assert [photo.doubt for photo in doubtful] == sorted((photo.doubt for photo in doubtful), reverse=True)
    photo = folder.find("Bluebird/0.png")
    assert ("blue" in (mark := folder.telling_marks(photo)[0]).of_species, mark.favours) == (True, "species")
    assert list(folder.evidence(photo)) == ["descriptions"]


def test_the_map_puts_a_moved_centre_amid_its_photos(garden, trip):
    drawn = folder_map(sort(trip))
    assert (drawn.positions.shape, set(drawn.species)) == ((20, 2), set(BIRDS))
    for name, centre in zip(drawn.species, drawn.moved_centres, strict=True):
        assert drawn.photos[np.linalg.norm(drawn.positions - centre, axis=1).argmin()].photo.startswith(name)
    assert np.isfinite(np.c_[drawn.text_centres, drawn.moved_centres]).all()
    assert np.isnan(folder_map(sort(trip, use=["photos"])).text_centres).all()


def test_exports_keep_names_as_text_and_follow_megadetectors_format(garden, trip):
    change_guide("garden", lambda guide: guide.editing("Redbird", new_name="=cmd()"))
    (trip / "Redbird/0.png").rename(trip / "@bird.png")
    folder = sort(trip)
    assert b"\n'@bird.png,named,'=cmd()," in sort_csv(folder)
    exported = json.loads(megadetector_json(folder))
    images = {image["file"]: image for image in exported["images"]}
    (detection,) = images["@bird.png"]["detections"]
    assert (detection["bbox"], detection["conf"]) == ([0.25, 0.25, 0.5, 0.75], 0.9)
    assert exported["detection_categories"][detection["category"]] == "animal"
    assert exported["classification_categories"][detection["classifications"][0][0]] == "=cmd()"
    assert images["empty.png"]["detections"] == []
    assert "damaged" in images["broken.jpg"]["failure"]


@pytest.mark.parametrize("birds", [0, 1, 2])
def test_the_smallest_folders_and_guides_work(grounder, tmp_path, birds):
    add_to_guide("one", species=Species("Redbird", description="A red crown and red wings."), model="none")
    write_photos(tmp_path / "few", BIRDS["Redbird"], range(birds))
    write_empty_photo(tmp_path / "few/empty.png")
    folder = sort(tmp_path / "few", "one")
    assert [(photo.species, photo.runner_up) for photo in folder.photos[:-1]] == [("Redbird", None)] * birds
    assert folder_map(folder).positions.shape == (birds, 2)
    assert len(json.loads(megadetector_json(folder))["images"]) == len(sort_csv(folder).splitlines()) - 1 == birds + 1


def test_names_are_encoded_once_and_a_sort_reopens_without_torch(garden, trip, tiny_model, monkeypatch):
    add_to_guide("garden", model=tiny_model)
    assert sort(trip).namer.kinds == ["descriptions", "names", "photos"]
    monkeypatch.setattr(NameReader, "model", None)
    name = sort(trip).name
    script = (
        "import sys; from zslengine.pipelines.sorting.sorted_folder import open_sort;"
        f"folder = open_sort({name!r}).correct({{'stranger/0.png': 'Pelican'}});"
        "print(folder.namer.uses_names, folder.find('stranger/1.png').species, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True", "Pelican", "False"]
    clear_caches(["guides"])
    with pytest.raises(UserError, match=r"Sort .* again"):
        open_sort(name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--use", "songs"], "no kind of evidence"),
        (["--use", "names"], "has no names"),
        (["--guide", "absent"], "no guide named"),
        (["--csv", "photo.jpg"], "cannot take the results"),
    ],
)
def test_a_bad_request_is_refused_before_any_photo_is_read(garden, trip, grounder, arguments, message):
    grounder.looks = 0
    result = zsl_here("sort", trip, "--guide", "garden", *arguments)
    assert (result.returncode, message in result.stderr, grounder.looks) == (1, True, 0)


def test_the_apps_job_sorts_in_another_process(garden, trip):
    sort(trip, alone=True)  # so that the job finds every photo in the cache
    folder = start_sorting(SortRequest(folder=trip, guide="garden"), "cpu")
    wait_until(lambda: not sort_jobs()[0][1].is_active)
    ((listed, job),) = sort_jobs()
    assert (listed, job.state, job.error) == (folder, "done", None)
    assert not open_sort(job.request.sort.name).request.alone
