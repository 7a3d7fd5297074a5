"""Backbones of three or four blocks with random weights, one of each family that Mean Teacher trains."""

import timm
import torch
import transformers

_VIT = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "patch_size": 56, "image_size": 224}
_TIMM_VIT = {"embed_dim": 16, "depth": 3, "num_heads": 2, "patch_size": 56}
_TIMM = {
    "timm vit": ("vit_tiny_patch16_224", {**_TIMM_VIT, "init_values": 0.5}),
    "timm vit, normalised keys": ("vit_tiny_patch16_224", {**_TIMM_VIT, "qk_norm": True}),
    "timm vit, no class token": ("vit_tiny_patch16_224", {**_TIMM_VIT, "class_token": False, "global_pool": "avg"}),
    "timm resnet": (
        "resnet18",
        {"layers": (1, 1, 1, 1), "channels": (4, 4, 8, 16), "stem_type": "deep", "stem_width": 2},
    ),
    "timm convnext": ("convnext_atto", {"depths": (1, 1, 1, 1), "dims": (4, 4, 8, 16)}),
}
_TRANSFORMERS = {
    "dinov2": lambda: transformers.Dinov2Config(**_VIT),
    "dinov2, registers": lambda: transformers.Dinov2WithRegistersConfig(**_VIT, num_register_tokens=2),
    "vit": lambda: transformers.ViTConfig(**_VIT, intermediate_size=32),
    "resnet": lambda: transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8, 16], depths=[1, 2]),
}
TRAINABLE = [family for family in (*_TRANSFORMERS, *_TIMM) if family != "timm convnext"]


def write_network(family, folder):
    torch.manual_seed(0)
    if family in _TIMM:
        name, shape = _TIMM[family]
        timm.models.save_for_hf(
            _roughened(timm.create_model(name, **shape)), folder, model_args=shape, safe_serialization=True
        )
    else:
        _roughened(transformers.AutoModel.from_config(_TRANSFORMERS[family]())).save_pretrained(folder)
        transformers.ViTImageProcessor().save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def _roughened(model):
    """New models have zero biases and near-uniform attention, which would hide mistakes in either."""
    for parameter in model.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    return model
