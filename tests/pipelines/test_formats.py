"""Every format trains from end to end."""

import pytest

from tests.support import toy_formats
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT
from zslengine.data.formats import read_dataset
from zslengine.jobs.request import Request
from zslengine.pipelines.grounding.runs import can_ground
from zslengine.pipelines.training.launch import train_here
from zslengine.store.catalogue import detector_of
from zslengine.store.tables import read_features

QUICK = {"steps": ["30"], "width": ["16"]}
LOOSE = {"variance_weight": ["0.1"], "sparsity_weight": ["0.01"], "tolerance": ["0.01"]}


def train(method, data, **request):
    return train_here(Request(method=method, data=data, **request), None, SILENT)


@pytest.mark.parametrize("name", ["CUB", "AwA2", "SUN"])
def test_xlsa17_trains_without_photos_or_a_backbone(tmp_path, name):
    folder = toy_formats.write_xlsa17(tmp_path / name, name, width=37)
    run = train("aibe", folder, preset="paper", settings=QUICK)
    assert (run.manifest.dataset, run.manifest.backbone) == (name, None)
    assert run.manifest.settings["usa_weight"] == (0.01 if name == "AwA2" else 0.001)
    assert run.read_arrays("weights")["with_usa.centres"].shape == (8, 37)
    assert not can_ground(run)
    assert train("eszsl", folder).metrics["seen"] > 80
    for method in ("pzsc", "teacher"):
        with pytest.raises(UserError, match="photos"):
            train(method, folder)


@pytest.mark.parametrize(("name", "write"), [("AwA2", toy_formats.write_awa2), ("SUN", toy_formats.write_sun)])
def test_photo_folders_train_with_xlsa17s_split_and_attributes(tmp_path, tiny_backbone, name, write):
    photos, lists = write(tmp_path / "photos"), toy_formats.write_xlsa17(tmp_path / name, name)
    run = train("vsc", photos, split_lists=lists, backbone=tiny_backbone, settings=QUICK)
    assert (run.manifest.photos, run.manifest.settings["semantics"]) == (f"whole {name} photos", "attributes")
    assert not any("fifth" in note for note in run.manifest.notes)
    with pytest.raises(UserError, match="no keypoints"):
        train("detector", photos, backbone=tiny_backbone)


def test_nabirds_has_six_parts(tmp_path, tiny_backbone):
    folder = toy_formats.write_nabirds(tmp_path / "nabirds")
    (tmp_path / "articles").mkdir()
    for at, name in enumerate(read_dataset(folder).classes):
        (tmp_path / "articles" / f"{name}.txt").write_text(f"bird {'red ' * at} {'blue ' * (8 - at)}")
    run = train("pzsc", folder, articles=tmp_path / "articles", backbone=tiny_backbone, settings=LOOSE)
    assert list(run.metrics["zsl_by_part"]) == ["head", "back", "belly", "breast", "wing", "tail"]
    assert read_features(detector_of(run), "parts").shape == (40, 6, 16)


@pytest.mark.parametrize(("name", "split", "parts"), [("CUB", None, 7), ("CUB", "sce", 7), ("NABirds", None, 6)])
def test_head_to_beaks_features_train_with_their_own_term_weights(tmp_path, name, split, parts):
    folder = toy_formats.write_part_features(tmp_path / name, name)
    run = train("pzsc", folder, split=split, settings=LOOSE)
    assert run.manifest.split == (split or "scs")
    assert run.metrics["seen"] > 80
    assert run.read_arrays("connectivity")["connectivity"].shape == (parts, 20)
    assert train("zslns", folder, split=split).metrics["seen"] > 80
