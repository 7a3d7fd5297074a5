"""Image-and-text models with random weights, in the folders that their libraries write."""

import io
import json
import string

import torch
from safetensors.torch import save_file

FAMILIES = ["siglip", "siglip2", "clip", "open_clip"]
WIDTH = 16
_TOWER = {"hidden_size": WIDTH, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
_VISION = {**_TOWER, "image_size": 32, "patch_size": 8}
_LETTERS = string.ascii_letters + string.digits + "-',."


def write_image_text_model(folder, family="siglip", seed=0):
    """Gives the folder as a string, which serves as the model's name."""
    folder.mkdir(parents=True, exist_ok=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        if family == "open_clip":
            _write_open_clip(folder)
        else:
            import transformers

            config, *preprocessing = {"siglip": _siglip, "siglip2": _siglip2, "clip": _clip}[family](
                transformers, folder
            )
            for part in (_with_trained_scale(transformers.AutoModel.from_config(config)), *preprocessing):
                part.save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def _with_trained_scale(model):
    model.logit_scale.fill_(4.0)
    return model


def _siglip(transformers, folder):
    import sentencepiece

    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([" ".join(_LETTERS.lower())]),
        model_writer=pieces,
        model_type="char",
        character_coverage=1,
        minloglevel=2,
    )
    (folder / "spiece.model").write_bytes(pieces.getvalue())
    tokenizer = transformers.SiglipTokenizer(str(folder / "spiece.model"), model_input_names=["input_ids"])
    config = transformers.SiglipConfig(text_config=_text(tokenizer, 64), vision_config=_VISION)
    return config, tokenizer, transformers.SiglipImageProcessor(size={"height": 32, "width": 32})


def _siglip2(transformers, folder):
    """The kind that keeps a photo's shape, with Gemma's tokenizer, which knows capitals."""
    tokens = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "▁", *_LETTERS]
    tokenizer = transformers.GemmaTokenizer(vocab=_numbered(tokens), merges=[], padding_side="right")
    vision = {**_TOWER, "patch_size": 16, "num_patches": 16}
    config = transformers.Siglip2Config(text_config=_text(tokenizer, 64), vision_config=vision)
    return config, tokenizer, transformers.Siglip2ImageProcessor()


def _clip(transformers, folder):
    tokens = [*_LETTERS, *(f"{letter}</w>" for letter in _LETTERS), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer(vocab=_numbered(tokens), merges=[])
    config = transformers.CLIPConfig(text_config=_text(tokenizer, 77), vision_config=_VISION, projection_dim=WIDTH)
    return config, tokenizer, transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)


def _numbered(tokens):
    return {token: at for at, token in enumerate(tokens)}


def _text(tokenizer, length):
    ids = {f"{role}_token_id": getattr(tokenizer, f"{role}_token_id") for role in ("pad", "bos", "eos")}
    return {**_TOWER, **ids, "vocab_size": len(tokenizer), "max_position_embeddings": length}


def _write_open_clip(folder):
    import open_clip

    shape = {
        "embed_dim": WIDTH,
        "vision_cfg": {"image_size": 32, "patch_size": 8, "layers": 2, "width": WIDTH, "head_width": 8},
        "text_cfg": {"context_length": 77, "vocab_size": 49408, "layers": 2, "width": WIDTH, "heads": 2},
    }
    save_file(_with_trained_scale(open_clip.CLIP(**shape)).state_dict(), folder / "open_clip_model.safetensors")
    config = {"model_cfg": shape, "preprocess_cfg": {"mean": [0.3, 0.4, 0.5], "std": [0.2, 0.3, 0.4]}}
    (folder / "open_clip_config.json").write_text(json.dumps(config))
