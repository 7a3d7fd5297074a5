import hashlib
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from huggingface_hub import constants
from PIL import Image

from tests.support.hub import downloaded, imitation_hub
from zslengine.core.errors import UserError
from zslengine.core.files import digest_files
from zslengine.core.settings import DEFAULT_BACKBONE
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.backbone_files import fetch_backbone, weights_digest
from zslengine.encoders.hub import PINNED, WEIGHTS, PinnedModel

CPU, TESTED = torch.device("cpu"), "a" * 40
VIT = {"config.json": b"{}", "preprocessor_config.json": b"{ }", WEIGHTS: b"weights"}
TIMM = {"config.json": b'{"architecture": "resnet"}', WEIGHTS: b"timm"}
SHARDED = {name: VIT[name] for name in ("config.json", "preprocessor_config.json")} | {
    "model.safetensors.index.json": b'{"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}}',
    "1.safetensors": b"1",
    "2.safetensors": b"2",
}
REPOSITORIES = {
    "lab/vit": VIT | {"README.md": b"Read me", "pytorch_model.bin": b"pickle"},
    "lab/timm": TIMM,
    "lab/sharded": SHARDED,
    "lab/gated": VIT,
    "lab/pickled": {"config.json": b"{}", "pytorch_model.bin": b"pickle"},
    "lab/text": {name: VIT[name] for name in ("config.json", WEIGHTS)},
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with imitation_hub(REPOSITORIES, tmp_path / "cache", monkeypatch) as server:
        yield server


@pytest.fixture
def pinned(hub, monkeypatch):
    monkeypatch.setitem(PINNED, "lab/vit", PinnedModel(TESTED, hashlib.sha256(VIT[WEIGHTS]).hexdigest()))


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def cache(name, files):
    for file in files:
        huggingface_hub.hf_hub_download(name, file)


@pytest.mark.parametrize(("name", "files"), [("lab/vit", VIT), ("lab/timm", TIMM), ("lab/sharded", SHARDED)])
def test_a_backbone_is_fetched_once_and_has_the_digest_that_caches_know(hub, tmp_path, name, files):
    folder = fetch_backbone(name)
    hub.requests.clear()
    assert (contents(folder), fetch_backbone(name), hub.requests) == (files, folder, [])
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert weights_digest(folder) == weights_digest(copy) == digest_files(sorted(copy.glob("*.safetensors")))


def test_weights_cached_without_their_preprocessor_are_completed(hub, tiny_backbone):
    hub.repositories["lab/dino"] = contents(tiny_backbone)
    cache("lab/dino", ["config.json", WEIGHTS])
    hub.requests.clear()
    assert Backbone("lab/dino", CPU)([Image.new("RGB", (9, 9))]).patches.shape == (1, 8, 8, 16)
    assert downloaded(hub) == {"preprocessor_config.json"}


def test_files_cached_by_their_commit_are_found_by_name(hub):
    huggingface_hub.hf_hub_download("lab/timm", "config.json", revision=hub.latest)
    huggingface_hub.hf_hub_download("lab/timm", WEIGHTS, revision=hub.latest)
    hub.requests.clear()
    assert (contents(fetch_backbone("lab/timm")), downloaded(hub)) == (TIMM, set())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lab/gated", "is a gated model. Accept its licence"),
        ("lab/mistyped", "neither a folder nor a model"),
        ("/no/such/folder", "neither a folder nor a model"),
        ("lab/pickled", "no image model that can be used.*Pickled"),
        ("lab/text", "is incomplete.*preprocessor_config.json"),
    ],
)
def test_a_refusal_names_its_cause_and_not_the_connection(hub, name, message):
    with pytest.raises(UserError, match=message) as refusal:
        fetch_backbone(name)
    assert "connection" not in str(refusal.value)


def test_an_unreachable_hub_and_offline_mode_are_told_apart(hub, monkeypatch):
    hub.is_down = True
    with pytest.raises(UserError, match=r"could not be downloaded .*503.*Check the connection"):
        fetch_backbone("lab/vit")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"HF_HUB_OFFLINE is set\)\. Unset it"):
        fetch_backbone("lab/vit")


def test_a_supplied_folder_that_lacks_a_file_is_told_which(hub, tiny_backbone, home):
    folder = shutil.copytree(tiny_backbone, home / "backbones/lab--vit")
    (folder / "preprocessor_config.json").unlink()
    with pytest.raises(UserError, match=r"no usable image model \(.*preprocessor_config\.json does not exist"):
        Backbone("lab/vit", CPU).loaded()
    assert not hub.requests


@pytest.mark.usefixtures("pinned")
def test_the_pinned_revision_is_used_though_a_later_one_is_cached(hub):
    hub.earlier["lab/vit", TESTED] = VIT
    hub.repositories["lab/vit"] = VIT | {WEIGHTS: b"retrained"}
    cache("lab/vit", VIT)
    folder = fetch_backbone("lab/vit")
    hub.is_down = True
    assert (folder.name, contents(folder), fetch_backbone("lab/vit")) == (TESTED, VIT, folder)


@pytest.mark.usefixtures("pinned")
def test_another_revision_with_the_pinned_weights_serves_from_the_cache_or_a_mirror(hub):
    folder = fetch_backbone("lab/vit")
    hub.requests.clear()
    assert (folder.name, contents(folder), fetch_backbone("lab/vit"), hub.requests) == (hub.latest, VIT, folder, [])


@pytest.mark.usefixtures("pinned")
def test_a_mirror_with_only_other_weights_is_refused(hub):
    hub.repositories["lab/vit"] = VIT | {WEIGHTS: b"retrained"}
    with pytest.raises(UserError, match=f"does not offer revision {TESTED} .* other weights"):
        fetch_backbone("lab/vit")


def test_the_default_backbone_has_its_pinned_weights(real_data):
    weights = (fetch_backbone(DEFAULT_BACKBONE) / WEIGHTS).read_bytes()
    assert hashlib.sha256(weights).hexdigest() == PINNED[DEFAULT_BACKBONE].weights
