import pytest

from zslengine.analysis.parts.gallery import compare
from zslengine.core.metrics import recognition_figures
from zslengine.core.workspace import bundled
from zslengine.data.benchmarks.cub import read_cub
from zslengine.methods.candidates import candidates
from zslengine.methods.common.whitened_centres import photo_vectors
from zslengine.methods.model import FindsParts, ReadsMarks, Recogniser
from zslengine.methods.registry import model_of, notes_of
from zslengine.store.catalogue import BUILT_IN, built_in, marks_of
from zslengine.store.evaluation import scored_rows


@pytest.mark.parametrize("method", BUILT_IN)
def test_runs_are_intact_and_have_the_default_settings(method):
    run = built_in(method)
    assert run.hash_content() == run.manifest.content_hash
    assert run.manifest.split == "ps"
    attributes, both = {"semantics": ["attributes"]}, {"features": ["both"]}
    given = {"aibe": attributes, "transport": attributes | both, "phrases": both}.get(method, {})
    assert run.manifest.settings in [option.model_dump() for option in candidates(method, given)]


def test_they_fit_in_40_megabytes():
    assert sum(file.stat().st_size for file in bundled("checkpoints").rglob("*")) < 40e6


@pytest.mark.parametrize("method", ["aibe", "pzsc", "transport", "phrases", "reader"])
def test_the_stored_figures_follow_from_the_weights(method):
    run, detector = built_in(method), model_of(built_in("detector"), FindsParts)
    model, test = model_of(run, Recogniser), scored_rows(detector.split)
    whole, parts = detector.whole_features()[test], detector.part_features()[test]
    features = {"aibe": whole, "pzsc": parts}.get(method, photo_vectors(whole, parts))
    marks = {"marks": model_of(marks_of(run), ReadsMarks).probabilities()[test]} if marks_of(run) else {}
    measured = [(model.score(features, **marks), run.metrics)]
    if method == "aibe":
        measured.append((model.fitted.without_usa.score(features), run.metrics["without_usa"]))
    for scores, stored in measured:
        figures = recognition_figures(scores, model.split.labels[test], model.split.unseen)
        assert figures == pytest.approx({key: stored[key] for key in figures}, abs=0.1)


def test_only_a_run_that_was_levelled_says_so():
    assert "levelling" in notes_of(built_in("transport"))[-1]
    assert notes_of(built_in("phrases")) == built_in("phrases").manifest.notes


@pytest.mark.parametrize("folder", ["cub-crops", "cub-frames"])
def test_stored_detections_fit_crops_and_whole_photos(real_data, folder):
    unseen = [photo for photo in compare(built_in("detector"), read_cub(real_data / folder)) if not photo.seen]
    pck = 100 * sum(photo.is_hit.sum() for photo in unseen) / sum(photo.is_visible.sum() for photo in unseen)
    assert pck == pytest.approx(built_in("detector").metrics["pck"], abs=0.05 if folder == "cub-crops" else 1.5)
