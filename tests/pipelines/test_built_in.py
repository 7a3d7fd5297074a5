import pytest

from zslengine.analysis.parts.gallery import compare
from zslengine.core.metrics import recognition_figures
from zslengine.core.workspace import bundled
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.splits import Role
from zslengine.methods.common.centre_training import NearestCentre
from zslengine.methods.common.whitened_centres import WhitenedCentres, photo_vectors
from zslengine.methods.registry import candidates
from zslengine.methods.stored_models import part_classifiers
from zslengine.store.catalogue import BUILT_IN, built_in, detector_of
from zslengine.store.tables import read_features, read_split


def measured(run, model, table):
    split = read_split(run)
    test = split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN)
    return recognition_figures(
        model.score(read_features(detector_of(run), table)[test]), split.labels[test], split.unseen
    )


@pytest.mark.parametrize("method", BUILT_IN)
def test_runs_are_intact_and_have_the_default_settings(method):
    run = built_in(method)
    assert run.hash_content() == run.manifest.content_hash
    assert run.manifest.split == "ps"
    attributes, both = {"semantics": ["attributes"]}, {"features": ["both"]}
    given = {"aibe": attributes, "transport": attributes | both, "phrases": both}.get(method, {})
    assert run.manifest.settings in [option.model_dump() for option in candidates(method, given)]


def test_they_fit_in_30_megabytes():
    assert sum(file.stat().st_size for file in bundled("checkpoints").rglob("*")) < 30e6


def test_aibe_figures_follow_from_the_weights_and_meet_the_targets():
    run = built_in("aibe")
    weights = run.read_arrays("weights")
    without_usa, with_usa = (
        measured(run, NearestCentre(weights[f"{twin}.centres"]), "whole") for twin in ("without_usa", "with_usa")
    )
    assert with_usa == pytest.approx({key: run.metrics[key] for key in with_usa}, abs=0.1)
    assert without_usa == pytest.approx(run.metrics["without_usa"], abs=0.1)
    assert with_usa["zsl"] >= max(88, without_usa["zsl"] + 5)
    assert with_usa["h"] >= 83


def test_transport_figures_follow_from_the_weights_and_meet_the_targets():
    run = built_in("transport")
    model, split, detector = WhitenedCentres.restore(run.read_arrays("weights")), read_split(run), detector_of(run)
    test = split.rows(Role.TEST_SEEN, Role.TEST_UNSEEN)
    vectors = photo_vectors(read_features(detector, "whole")[test], read_features(detector, "parts")[test])
    figures = recognition_figures(model.score(vectors), split.labels[test], split.unseen)
    assert figures == pytest.approx({key: run.metrics[key] for key in figures}, abs=0.1)
    assert figures["zsl"] >= 96
    assert figures["h"] >= 91


def test_text_model_figures_follow_from_the_weights():
    run = built_in("pzsc")
    figures = measured(run, part_classifiers(run), "parts")
    assert figures == pytest.approx({key: run.metrics[key] for key in figures}, abs=0.1)


@pytest.mark.parametrize("folder", ["cub-crops", "cub-frames"])
def test_stored_detections_fit_crops_and_whole_photos(real_data, folder):
    unseen = [photo for photo in compare(built_in("detector"), read_cub(real_data / folder)) if not photo.seen]
    pck = 100 * sum(photo.hits for photo in unseen) / sum(photo.visible for photo in unseen)
    assert pck == pytest.approx(built_in("detector").metrics["pck"], abs=0.05 if folder == "cub-crops" else 1.5)
    assert pck >= (97 if folder == "cub-crops" else 95)
