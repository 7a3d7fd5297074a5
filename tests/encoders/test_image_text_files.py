import json
from pathlib import Path

import huggingface_hub
import pytest

from tests.support.hub import imitation_hub
from zslengine.core.errors import UserError
from zslengine.core.progress import Progress
from zslengine.encoders.image_text_files import download_size, fetch_model, is_on_disk, model_digest

SIGLIP = {
    "config.json": b"{}",
    "preprocessor_config.json": b"{ }",
    "tokenizer_config.json": b'{"tokenizer_class": "SiglipTokenizer"}',
    "tokenizer.json": b"{  }",
    "spiece.model": b"pieces",
    "model.safetensors": b"w" * 50_000,
}
OPEN_CLIP = {"open_clip_config.json": b"{}", "open_clip_model.safetensors": b"o" * 3000}
SHARDED = {name: content for name, content in SIGLIP.items() if name != "model.safetensors"} | {
    "model.safetensors.index.json": json.dumps(
        {"weight_map": {str(at): f"model-{at}-of-2.safetensors" for at in (1, 2)}}
    ).encode(),
    "model-1-of-2.safetensors": b"1" * 500,
    "model-2-of-2.safetensors": b"2" * 600,
}
UNNEEDED = {"README.md": b"Read me", "pytorch_model.bin": b"pickle", "own.py": b"code", "onnx/model.onnx": b"onnx"}
REPOSITORIES = {
    "lab/siglip": SIGLIP | UNNEEDED,
    "lab/bioclip": OPEN_CLIP | UNNEEDED | {"config.json": b"{}"},
    "lab/both": SIGLIP | OPEN_CLIP,
    "lab/sharded": SHARDED,
    "lab/gated": SIGLIP,
    "lab/pickled": {name: content for name, content in SIGLIP.items() if name != "model.safetensors"} | UNNEEDED,
}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with imitation_hub(REPOSITORIES, tmp_path / "cache", monkeypatch) as server:
        yield server


class Heard(Progress):
    def __init__(self):
        self.steps = []

    def advance(self, stage, done=0, total=0):
        self.steps.append((done, total))


def write_folder(folder, files):
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("name", "files"),
    [("lab/siglip", SIGLIP), ("lab/bioclip", OPEN_CLIP), ("lab/both", SIGLIP), ("lab/sharded", SHARDED)],
)
def test_only_the_needed_files_are_fetched_and_only_once(hub, tmp_path, name, files):
    assert not is_on_disk(name)
    assert not hub.requests
    assert download_size(name) == sum(map(len, files.values()))
    folder = fetch_model(name)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == files
    hub.requests.clear()
    assert (is_on_disk(name), download_size(name), fetch_model(name)) == (True, 0, folder)
    assert not hub.requests
    assert model_digest(folder) == model_digest(write_folder(tmp_path / "copy", files))


def test_progress_counts_the_bytes_of_all_files(hub):
    fetch_model("lab/siglip", heard := Heard())
    total = sum(map(len, SIGLIP.values()))
    assert heard.steps == sorted(heard.steps)
    assert (heard.steps[0], heard.steps[-1]) == ((0, total), (total, total))
    assert (total - 20_000, total) in heard.steps


@pytest.mark.parametrize(
    ("name", "cached"),
    [
        ("lab/siglip", {"model.safetensors"}),
        ("lab/siglip", SIGLIP.keys() - {"spiece.model"}),
        ("lab/sharded", SHARDED.keys() - {"model-2-of-2.safetensors"}),
    ],
)
def test_a_partly_cached_model_is_completed(hub, name, cached):
    for file in cached:
        huggingface_hub.hf_hub_download(name, file)
    lacking = {file: content for file, content in REPOSITORIES[name].items() if file not in {*cached, *UNNEEDED}}
    assert not is_on_disk(name)
    assert download_size(name) == sum(map(len, lacking.values()))
    hub.requests.clear()
    fetch_model(name)
    assert {path.rpartition("/")[2] for _, path in hub.requests if "resolve" in path} == lacking.keys()
    assert is_on_disk(name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lab/gated", "is a gated model. Accept its licence"),
        ("lab/mistyped", "neither a folder nor a model"),
        ("/no/such/folder", "neither a folder nor a model"),
        ("lab/pickled", "no image-and-text model that can be used.*Pickled"),
    ],
)
def test_each_refusal_has_its_own_message(hub, name, message):
    with pytest.raises(UserError, match=message):
        fetch_model(name)
    assert not is_on_disk(name)


def test_without_the_hub_a_model_can_be_copied_to_where_the_message_says(hub):
    hub.is_down = True
    with pytest.raises(UserError, match=r"could not be downloaded.*Check the connection") as refusal:
        fetch_model("lab/siglip")
    folder = write_folder(Path(str(refusal.value).rpartition(" into ")[2]), SIGLIP)
    assert fetch_model("lab/siglip") == folder
