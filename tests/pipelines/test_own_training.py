import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import zsl
from tests.support.kept_runs import zsl_here
from tests.support.own_data import own_classes, unlabelled_classes, write_own_data
from tests.support.own_runs import own_run, without_unseen_photos
from zslengine.analysis.embeddings.biases import measures_table
from zslengine.analysis.embeddings.export import embedding_table, projector_files, to_parquet
from zslengine.analysis.embeddings.pairs import comparable, make_pair, read_atlas
from zslengine.analysis.embeddings.thumbnails import Thumbnails
from zslengine.analysis.results.comparison import Benchmark, published_benchmarks
from zslengine.analysis.results.mistakes import Confusion
from zslengine.analysis.results.predictions import predictions_csv, predictions_table, unlabelled_counts
from zslengine.charts.report import html_report
from zslengine.core.errors import UserError
from zslengine.core.metrics import FIGURES
from zslengine.data.formats import read_dataset
from zslengine.data.splits import Role, make_split
from zslengine.jobs.request import Request
from zslengine.methods.phrases.model import PhrasesModel
from zslengine.pipelines.training.planner import make_plan
from zslengine.store.evaluation import read_evaluation
from zslengine.store.tables import read_split

RECOGNISERS = ("aibe", "eszsl", "zslns", "vsc", "transport", "phrases")


@pytest.fixture
def features(tmp_path):
    return write_own_data(tmp_path / "features", articles=True, unseen=2, unlabelled=10, features="npz")


@pytest.fixture
def photos(tmp_path):
    return write_own_data(tmp_path / "photos", articles=True, unseen=2, unlabelled=10)


def unlabelled_answers(run):
    return predictions_table(run).query("role == 'unlabelled'")["predicted_among_unseen"].tolist()


@pytest.mark.parametrize("method", RECOGNISERS)
@pytest.mark.parametrize("described_by", ["attributes", "articles"])
def test_eight_classes_of_eight_are_learned_and_the_unlabelled_photos_named(features, method, described_by):
    if described_by == "articles":
        (features / "attributes.csv").unlink()
    run = own_run(method, features)
    assert run.manifest.photos == "ready-made features"
    assert run.metrics["zsl"] >= 90
    assert all(run.metrics[figure] is not None for figure in FIGURES)
    assert np.mean(np.equal(unlabelled_answers(run), unlabelled_classes(10, unseen=2))) >= 0.9
    assert Confusion.of(read_evaluation(run), generalised=True).counts.sum() == 2 * 8 + 6 * 2


@pytest.mark.parametrize("method", RECOGNISERS)
def test_unseen_classes_need_no_labelled_photo(photos, tiny_backbone, method):
    run = own_run(method, without_unseen_photos(photos), backbone=tiny_backbone)
    assert [figure for figure in FIGURES if run.metrics[figure] is not None] == ["seen"]
    assert len(unlabelled_answers(run)) == unlabelled_counts(run).iloc[:, 1].sum() == 10
    assert set(unlabelled_answers(run)) <= set(unlabelled_classes(2, unseen=2))
    assert "Predictions for the unlabelled photos" in html_report(run)


def test_no_measure_or_export_invents_a_label(photos, tiny_backbone):
    run = own_run("aibe", without_unseen_photos(photos), backbone=tiny_backbone)
    pair = make_pair(run)
    assert pair.scopes == ["seen", "all", "unlabelled"]
    measures = measures_table(pair.atlas, pair.models)["The measure"].tolist()
    assert measures == ["Seen bias", "Semantic bias", "Hubness", "Largest hub"]
    assert pair.class_table().empty
    assert pair.class_table("unlabelled").iloc[:, 1:].sum().tolist() == [len(unlabelled_answers(run))] * 2
    rows = embedding_table(run)[0].query("kind == 'photo'")
    unlabelled = rows[rows["path"].str.startswith("unlabelled/")]
    assert unlabelled[["class", "unseen"]].isna().all(axis=None)
    assert unlabelled["with_usa_among_unseen"].tolist() == unlabelled_answers(run)
    assert to_parquet(run).startswith(b"PAR1")
    assert b"NA" not in projector_files(run)["metadata.tsv"]

    describer = PhrasesModel(own_run("phrases", photos, backbone=tiny_backbone))
    ranked = describer.rank(describer.describe("red wings"), 99, unseen_only=True)
    assert ([photo["class"] for photo in ranked["photos"]], ranked["species"]) == ([None] * 10, [])


def test_unlabelled_photos_steer_the_transductive_methods_alone(photos, tiny_backbone):
    def weights():
        runs = {method: own_run(method, photos, backbone=tiny_backbone) for method in (*RECOGNISERS, "teacher")}
        return {method: (run.folder / "weights.safetensors").read_bytes() for method, run in runs.items()}

    before = weights()
    shutil.rmtree(photos / "unlabelled")
    after = weights()
    assert [method for method in before if before[method] != after[method]] == ["aibe", "vsc", "transport", "teacher"]


def deal_anew(folder, names):
    """Swap half the photos of two classes, under new file names."""
    halves = [sorted((folder / "images" / name).iterdir())[::2] for name in names]
    for half, name in zip(halves, reversed(names), strict=True):
        for file in half:
            file.rename(folder / "images" / name / f"moved-{file.name}")


def test_unseen_labels_change_no_weight_and_no_setting(photos, tiny_backbone):
    searches = {"aibe": {"usa_weight": [0.1, 1]}, "transport": {"ridge": [0.01, 1], "pool_share": 0.7}}
    searches |= {"phrases": {"pool": "mixed", "ridge": [0.1, 1]}, "vsc": {"matching_weight": [0.1, 1]}}

    def learned():
        runs = [
            own_run(method, photos, settings=searches.get(method), backbone=tiny_backbone)
            for method in (*RECOGNISERS, "teacher")
        ]
        weights = {run.manifest.method: (run.folder / "weights.safetensors").read_bytes() for run in runs}
        return weights, [(run.manifest.settings, run.manifest.validation) for run in runs], runs[0].manifest.data_id

    weights, settings, data_id = learned()
    unseen = unlabelled_classes(2, unseen=2)
    deal_anew(photos, unseen)
    weights_after, settings_after, data_id_after = learned()
    assert data_id_after != data_id
    assert [method for method in weights if weights_after[method] != weights[method]] == []
    assert settings_after == settings

    # The control: the same change to the training photos does show.
    deal_anew(photos, [name for name in own_classes() if name not in unseen][:2])
    changed, *_ = learned()
    assert all(changed[method] != weights[method] for method in weights)


def test_without_a_list_the_seed_draws_the_unseen_classes_and_says_which(tmp_path):
    dataset = read_dataset(write_own_data(tmp_path / "data", classes=12, features="npz"))
    first, again, other = (make_split(None, dataset, seed) for seed in (0, 0, 1))
    assert first.unseen.sum() == 3
    assert first.identity == again.identity != other.identity
    assert all(name in first.notes[0] for name in np.array(first.classes)[first.unseen])
    assert not first.folds[:, first.unseen].any()


def test_classes_with_no_photo_are_the_unseen_ones(photos):
    (without_unseen_photos(photos) / "unseen.txt").unlink()
    split = make_split(None, read_dataset(photos), 5)
    assert np.array_equal(split.unseen, ~split.has_photos)
    assert sorted(split.pool_rows()) == split.rows(Role.UNLABELLED).tolist()


@pytest.mark.parametrize(("unseen", "said"), [(2, "the choice is rough"), (5, "the first value of each setting")])
def test_a_run_says_what_it_did_with_few_classes_to_validate_on(tmp_path, unseen, said):
    run = own_run("eszsl", write_own_data(tmp_path / "data", unseen=unseen, features="parquet"))
    assert any("classes to validate on" in note and said in note for note in run.manifest.notes)
    assert bool(run.manifest.validation) == (unseen == 2)


def test_an_unreadable_photo_is_left_out_and_named(photos, tiny_backbone):
    (photos / "unlabelled/003.jpg").write_bytes(b"not a photo")
    run = own_run("eszsl", photos, backbone=tiny_backbone)
    assert len(unlabelled_answers(run)) == 9
    assert any("unlabelled/003.jpg" in note for note in run.manifest.notes)


def test_two_folders_with_the_same_names_are_never_mistaken_for_each_other(photos, tiny_backbone, tmp_path):
    other = shutil.copytree(photos, tmp_path / "other")
    for file in other.rglob("*.jpg"):
        Image.open(file).rotate(90).save(file)
    teacher = own_run("teacher", photos, backbone=tiny_backbone)
    run = own_run("aibe", photos, features=teacher.name)
    same, different = (own_run("eszsl", folder, backbone=tiny_backbone) for folder in (photos, other))

    assert comparable(run, [same, different]) == [same]
    assert Benchmark.of(run) == Benchmark.of(same) != Benchmark.of(different)
    assert Benchmark.of(run) not in published_benchmarks()
    with pytest.raises(UserError, match="is not the data that"):
        own_run("aibe", other, features=teacher.name)
    with pytest.raises(UserError, match="none of this run's"):
        Thumbnails(read_atlas(run), read_dataset(other))

    changed = read_atlas(run).paths[0]
    shutil.copy(other / changed, photos / changed)
    thumbnails = Thumbnails(read_atlas(run), read_dataset(photos))
    assert [bool(thumbnails.of(photo, 32)) for photo in (0, 1)] == [False, True]
    assert read_split(run).identity == run.manifest.data_id


@pytest.mark.parametrize(
    ("method", "asked", "message"),
    [
        ("pzsc", {}, "needs photos of birds"),
        ("eszsl", {"settings": {"features": ["parts"]}}, "Set features=whole"),
        ("teacher", {}, "needs photos"),
        ("marks", {}, "Train it on CUB"),
        ("locator", {}, "Train it on CUB"),
        ("detector", {"settings": {"epochs": ["2"]}}, "used as it is"),
        ("pzsc", {"settings": {"boxes": ["annotated"]}}, "no keypoints"),
        ("phrases", {}, "needs a text about each class"),
        ("aibe", {"split": "ps"}, "Choose from own"),
        ("aibe", {"features": "cub-detector"}, "features of CUB, not own data"),
    ],
)
def test_what_cannot_apply_is_refused_in_one_line(features, method, asked, message):
    shutil.rmtree(features / "articles")
    with pytest.raises(UserError, match=message) as refusal:
        make_plan(Request(method=method, data=features, **asked))
    assert "\n" not in str(refusal.value)


def test_the_built_in_bird_terms_never_describe_own_classes(tmp_path):
    data = write_own_data(tmp_path / "data", attributes=False, features="npz")
    with pytest.raises(UserError, match="Nothing describes the classes"):
        make_plan(Request(method="aibe", data=data))


def test_predictions_are_written_as_csv_that_a_spreadsheet_will_not_run(tmp_path, tiny_backbone):
    data = write_own_data(tmp_path / "data", unseen=2, unlabelled=4)
    (data / "unlabelled/000.jpg").rename(data / "unlabelled/é;=1+1.jpg")
    seen = own_classes()[1]
    (data / "images" / seen).rename(data / "images/=cmd")
    (data / "attributes.csv").write_text((data / "attributes.csv").read_text().replace(seen, "=cmd"))
    run, file = own_run("transport", data, backbone=tiny_backbone), tmp_path / "out.csv"

    result = zsl("predictions", run.name, "--csv", file)
    assert result.returncode == 0, result.stderr
    rows = list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8-sig"))))
    assert [row["role"] for row in rows] == ["unlabelled"] * 4 + ["unseen test"] * 16 + ["seen test"] * 12
    assert (rows[3]["photo"], rows[3]["label"]) == ("unlabelled/é;'=1+1.jpg", "")
    assert "'=cmd" in {row["label"] for row in rows}
    right = [row["label"] == row["predicted_among_unseen"] for row in rows if row["role"] == "unseen test"]
    assert 100 * np.mean(right) == pytest.approx(run.metrics["zsl_per_photo"])
    assert file.read_bytes() == predictions_csv(run)
    assert "names no photos" in zsl("predictions", "cub-detector").stderr


@pytest.mark.parametrize(
    "command", ["train eszsl", "train eszsl --detach", "sweep eszsl --vary variance_weight=1 --detach"]
)
def test_the_first_check_of_the_photos_shows_its_progress(photos, tiny_backbone, command, monkeypatch):
    monkeypatch.setattr("zslengine.pipelines.training.launch.submit", lambda *_: None)
    first, again = (zsl_here(*command.split(), "--data", photos, "--backbone", tiny_backbone) for _ in range(2))
    assert (first.returncode, again.returncode) == (0, 0)
    assert "Checking photos" in first.stderr
    assert "Checking photos" not in first.stdout + again.stderr
