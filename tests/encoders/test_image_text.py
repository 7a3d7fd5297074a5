import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from tests.support.tiny_image_text import FAMILIES, WIDTH, write_image_text_model
from zslengine.core.errors import UserError
from zslengine.encoders import image_text
from zslengine.encoders.image_text import ImageTextModel

CPU = torch.device("cpu")
TEXTS = ["a Wren", "a photo of a Red-wattled Lapwing", "a long name " * 40]
PHOTOS = [
    Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8))
    for shape in [(40, 90, 3), (70, 30, 3), (3, 50)]
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return {family: write_image_text_model(tmp_path_factory.mktemp(family), family) for family in FAMILIES}


def copied(model, tmp_path):
    return Path(shutil.copytree(model, tmp_path / "copy"))


def by_its_library(family, folder):
    """Each library's own forward pass, called as its documentation does."""
    photos = [photo.convert("RGB") for photo in PHOTOS]
    if family == "open_clip":
        import open_clip

        model, preprocess = open_clip.create_model_from_pretrained(f"local-dir:{folder}")
        tokens = open_clip.get_tokenizer(f"local-dir:{folder}")(TEXTS)
        images, texts, scale = model.eval()(torch.stack([preprocess(photo) for photo in photos]), tokens)
        return images, texts, scale
    import transformers

    model, processor = (kind.from_pretrained(folder) for kind in (transformers.AutoModel, transformers.AutoProcessor))
    texts, length = (TEXTS, 77) if family == "clip" else ([text.lower() for text in TEXTS], 64)
    inputs = processor(
        text=texts, images=photos, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
    )
    if family != "clip":
        inputs.pop("attention_mask", None)
    output = model(**inputs)
    return output.image_embeds, output.text_embeds, model.logit_scale.exp()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_agrees_with_its_library(models, family, monkeypatch):
    monkeypatch.setattr(image_text, "TEXTS_PER_BATCH", 2)
    monkeypatch.setattr(image_text, "PHOTOS_PER_BATCH", 2)
    model = ImageTextModel(models[family], CPU, torch.float32)
    with torch.no_grad():
        images, texts, scale = by_its_library(family, models[family])
    assert min(torch.pdist(images).min(), torch.pdist(texts).min()) > 1e-3
    torch.testing.assert_close(model.embed_images(PHOTOS), images)
    torch.testing.assert_close(model.embed_texts(TEXTS), texts)
    assert model.logit_scale == pytest.approx(scale.item())
    assert model.embed_images([]).shape == model.embed_texts([]).shape == (0, WIDTH)

    reduced = ImageTextModel(models[family], CPU, torch.bfloat16)
    for rough, exact in [(reduced.embed_images(PHOTOS), images), (reduced.embed_texts(TEXTS), texts)]:
        assert not torch.equal(rough, exact)
        torch.testing.assert_close(rough, exact, atol=0.05, rtol=0)


def test_an_open_clip_model_may_have_a_tokenizer_of_its_own(models, tmp_path):
    folder = copied(models["open_clip"], tmp_path)
    config = json.loads((folder / "open_clip_config.json").read_text())
    config["model_cfg"]["text_cfg"]["hf_tokenizer_name"] = "lab/tokenizer"
    (folder / "open_clip_config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="not a whole model"):
        ImageTextModel(str(folder), CPU)
    for file in Path(models["clip"]).glob("tokenizer*"):
        shutil.copy(file, folder)
    own, usual = (
        ImageTextModel(name, CPU, torch.float32).embed_texts(TEXTS) for name in (str(folder), models["open_clip"])
    )
    torch.testing.assert_close(own, by_its_library("open_clip", folder)[1])
    assert not torch.allclose(own, usual)


def test_the_digest_follows_the_content_and_not_the_place(models, tmp_path):
    folder = copied(models["siglip"], tmp_path)
    (folder / "README.md").write_text("Notes")
    digest = ImageTextModel(models["siglip"], CPU).digest
    assert ImageTextModel(str(folder), CPU).digest == digest
    assert ImageTextModel(write_image_text_model(tmp_path / "other", seed=1), CPU).digest != digest
    (folder / "preprocessor_config.json").write_text('{"size": 64}')
    assert ImageTextModel(str(folder), CPU).digest != digest


@pytest.mark.parametrize(("family", "pickled"), [("clip", "pytorch_model.bin"), ("open_clip", "model.pth")])
def test_pickled_weights_are_refused(models, tmp_path, family, pickled):
    folder = copied(models[family], tmp_path)
    (weights,) = folder.glob("*.safetensors")
    torch.save(load_file(weights), folder / pickled)
    weights.unlink()
    with pytest.raises(UserError, match=r"not a whole model.*Pickled weights"):
        ImageTextModel(str(folder), CPU)


def test_a_models_own_code_is_not_run(models, tmp_path):
    folder = copied(models["clip"], tmp_path)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(UserError, match="needs code of its own"):
        ImageTextModel(str(folder), CPU).embed_texts(TEXTS)
    assert not (tmp_path / "ran").exists()


def test_missing_or_damaged_weights_are_refused(models, tmp_path):
    file = copied(models["siglip"], tmp_path) / "model.safetensors"
    weights = load_file(Path(models["siglip"]) / file.name)
    save_file({name: tensor for name, tensor in weights.items() if "text_model" not in name}, file)
    with pytest.raises(UserError, match="its weights lack text_model"):
        ImageTextModel(str(file.parent), CPU).embed_texts(TEXTS)
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(UserError, match="holds no usable image-and-text model"):
        ImageTextModel(str(file.parent), CPU).embed_texts(TEXTS)
