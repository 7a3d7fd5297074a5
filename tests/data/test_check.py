import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import zsl
from tests.support.data_checks import assert_same
from tests.support.own_data import write_own_data
from zslengine.core.errors import UserError
from zslengine.data.checks import fingerprints
from zslengine.data.checks.check import check_data, screened
from zslengine.data.formats import read_dataset

PHOTO = "images/red_circle/000.jpg"


@pytest.fixture
def folder(tmp_path):
    return write_own_data(tmp_path / "mine", unseen=2, unlabelled=4)


def listed(report):
    return [(finding.kind, finding.blocks, finding.items) for finding in report.findings]


def test_a_clean_folder_has_no_finding(folder):
    report = check_data(folder)
    assert (report.ok, report.findings) == (True, [])
    assert report.summary == "8 classes (2 unseen), 64 labelled photos, 4 unlabelled photos, 10 attributes."


def test_unreadable_photos_and_surplus_copies_are_left_out_with_notes(folder):
    expected = read_dataset(folder)
    (folder / "images/red_circle/cut.jpg").write_bytes((folder / PHOTO).read_bytes()[:-400])
    (folder / "images/red_circle/gone.jpg").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "images/red_circle/pipe.jpg")
    (folder / "unlabelled/empty.png").touch()
    Image.open(folder / PHOTO).save(folder / "images/red_circle/lossless.png")
    shutil.copy(folder / PHOTO, folder / "unlabelled/leak.jpg")
    report = check_data(folder)
    unreadable, within, leak = report.findings
    assert report.ok
    assert [item.split("/")[-1].split()[0] for item in unreadable.items] == [
        "cut.jpg",
        "gone.jpg",
        "pipe.jpg",
        "empty.png",
    ]
    assert (within.items, leak.items) == (
        [f"images/red_circle/lossless.png = {PHOTO}"],
        [f"unlabelled/leak.jpg = {PHOTO}"],
    )
    dataset = screened(read_dataset(folder))
    assert_same(dataset, expected)
    assert dataset.notes == [finding.line for finding in report.findings]


def test_one_photo_in_two_classes_stops_training(folder):
    shutil.copy(folder / PHOTO, folder / "images/blue_circle/x.jpg")
    assert listed(check_data(folder)) == [("duplicate", True, [f"images/blue_circle/x.jpg = {PHOTO}"])]
    with pytest.raises(UserError, match=r"in different classes: images/blue_circle/x\.jpg = "):
        screened(read_dataset(folder))


def test_likely_copies_and_doubled_unlabelled_photos_are_listed_and_kept(folder):
    Image.open(folder / PHOTO).resize((128, 128)).save(folder / "images/blue_circle/x.jpg", quality=90)
    shutil.copy(folder / "unlabelled/000.jpg", folder / "unlabelled/again.jpg")
    for level in (250, 251):
        Image.new("L", (64, 64), level).save(folder / f"unlabelled/wall-{level}.png")
    report = check_data(folder)
    assert listed(report) == [
        ("duplicate", False, ["unlabelled/again.jpg = unlabelled/000.jpg"]),
        ("duplicate", False, [f"images/blue_circle/x.jpg ~ {PHOTO}"]),
    ]
    assert_same(report.dataset, read_dataset(folder))


def test_real_photos_match_their_re_saved_copies_and_no_others(real_data, tmp_path):
    photos = sorted((real_data / "cub-frames/CUB_200_2011/images").glob("*/*.jpg"))[:40]
    for name in ("one", "two"):
        (tmp_path / "images" / name).mkdir(parents=True)
    for photo in photos:
        shutil.copy(photo, tmp_path / "images/one")
        Image.open(photo).reduce(2).save(tmp_path / "images/two" / photo.name, quality=80)
    (copies,) = (finding for finding in check_data(tmp_path).findings if finding.kind == "duplicate")
    assert sorted(copies.items) == sorted(f"images/one/{photo.name} ~ images/two/{photo.name}" for photo in photos)


def test_duplicate_rows_of_features_are_left_out(tmp_path):
    file = write_own_data(tmp_path, features="npz") / "features.npz"
    arrays = dict(np.load(file))
    arrays["features"][1] = arrays["features"][0]
    np.savez(file, **arrays)
    dataset = screened(read_dataset(tmp_path))
    np.testing.assert_array_equal(dataset.features, np.delete(arrays["features"], 1, axis=0))
    assert dataset.paths == np.delete(arrays["names"], 1).tolist()
    assert "rows of features within a class are left out (1)" in dataset.notes[0]


def test_leaving_photos_out_may_not_empty_a_class_or_the_photos_that_one_needs(folder):
    shutil.rmtree(folder / "images/blue_circle")
    for photo in (*(folder / "images/red_circle").iterdir(), *(folder / "unlabelled").iterdir()):
        photo.write_text("<html>")
    emptied, needed = check_data(folder).findings.errors
    assert emptied.items == ["red_circle"]
    assert needed.cause.startswith("No unlabelled photo is left")


def test_a_folder_that_cannot_be_split_or_has_no_descriptions_is_not_ready(folder):
    (folder / "unseen.txt").write_text("\n".join(read_dataset(folder).classes))
    assert [finding.kind for finding in check_data(folder).findings.errors] == ["split"]
    (folder / "unseen.txt").unlink()
    (folder / "attributes.csv").unlink()
    assert [finding.cause for finding in check_data(folder).findings.errors] == ["Nothing describes the classes"]
    assert check_data(folder, needs_descriptions=False).ok


def test_only_changed_photos_are_decoded_again(folder, home, monkeypatch):
    check_data(folder)
    decoded, read_photo = [], fingerprints.read_photo
    monkeypatch.setattr(fingerprints, "read_photo", lambda file: decoded.append(file) or read_photo(file))
    assert (check_data(folder).findings, decoded) == ([], [])
    (folder / PHOTO).write_text("spoilt")
    assert (len(check_data(folder).findings), decoded) == (1, [folder / PHOTO])
    next((home / "cache/checks").iterdir()).write_text("spoilt")
    assert (len(check_data(folder).findings), len(decoded)) == (1, 1 + 68)


def test_a_benchmark_is_checked_and_loses_nothing(cub):
    dataset = read_dataset(cub)
    dataset.file(3).write_text("spoilt")
    report = check_data(cub)
    assert [item.split(" (")[0] for item in report.findings.errors[0].items] == [dataset.paths[3]]
    assert report.dataset.paths == screened(dataset).paths == dataset.paths


def test_the_command_lists_every_problem_and_fails_on_errors(folder):
    for at in range(5):
        (folder / f"images/red_circle/bad-{at}.jpg").touch()
    passed = zsl("data", "check", folder)
    assert (passed.returncode, passed.stdout.count("/bad-"), passed.stdout.splitlines()[-1]) == (
        0,
        5,
        "Ready to train.",
    )

    (folder / "images/red_square").rename(folder / "images/rad_square")
    (folder / "unseen.txt").write_text("emu")
    table = folder / "attributes.csv"
    table.write_text(table.read_text().replace("0.875", "?", 1))
    shutil.copy(folder / PHOTO, folder / "images/blue_circle/x.jpg")
    failed = zsl("data", "check", folder, "--json")
    result = json.loads(failed.stdout)
    assert (failed.returncode, result["ok"], result["unlabelled"]) == (1, False, 4)
    assert [(found["kind"], found["items"]) for found in result["findings"] if found["blocks"]] == [
        ("table", ["row 2, column D ('?')"]),
        ("unmatched", ["rad_square (is it red_square?)"]),
        ("unmatched", ["line 1, emu"]),
        ("duplicate", [f"images/blue_circle/x.jpg = {PHOTO}"]),
    ]
    assert "is not ready to train on" in failed.stderr.splitlines()[-1]
