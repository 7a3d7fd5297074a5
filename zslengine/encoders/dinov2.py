"""DINOv2's forward pass straight from its stored weights, with all that is the same for every photo done once.

It gives what transformers' model gives, and spares the seconds that importing that library takes.
"""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate, layer_norm, scaled_dot_product_attention

from zslengine.encoders.linear import FrozenLinear

Weights = Mapping[str, Tensor]


def is_plain_dinov2(config: Mapping[str, Any]) -> bool:
    kind = (config.get("model_type"), config.get("hidden_act"), config.get("use_swiglu_ffn"), config.get("qkv_bias"))
    return kind == ("dinov2", "gelu", False, True)


class Dinov2:
    """Products are taken in `precision`. The tokens, which sum two dozen of them, stay in float32."""

    def __init__(self, config: Mapping[str, Any], weights: Weights, side: int, precision: torch.dtype) -> None:
        projection, bias = _layer(weights, "embeddings.patch_embeddings.projection")
        self._patch, self._precision = projection.shape[-1], precision
        self._grid = side // self._patch
        self._project = FrozenLinear(projection.permute(0, 2, 3, 1).flatten(1).to(precision), bias.to(precision))
        self._start = _positions(weights["embeddings.position_embeddings"], self._grid)
        self._start[:, :1] += weights["embeddings.cls_token"]
        self._blocks = [
            _Block(config, weights, f"encoder.layer.{depth}", precision) for depth in range(config["num_hidden_layers"])
        ]
        self._norm = (*_layer(weights, "layernorm"), config["layer_norm_eps"])

    def __call__(self, pixels: Tensor) -> Tensor:
        """(photos, 3, side, side) to (photos, tokens, width)."""
        grid, patch = self._grid, self._patch
        cells = pixels[..., : grid * patch, : grid * patch].reshape(-1, 3, grid, patch, grid, patch)
        tokens = self._start.repeat(len(pixels), 1, 1)
        tokens[:, 1:] += self._project(cells.permute(0, 2, 4, 3, 5, 1).flatten(3).flatten(1, 2).to(self._precision))
        for block in self._blocks:
            block.add_to(tokens)
        return layer_norm(tokens, tokens.shape[2:], *self._norm)


class _Block:
    def __init__(self, config: Mapping[str, Any], weights: Weights, name: str, precision: torch.dtype) -> None:
        def frozen(weight: Tensor, bias: Tensor, *, then_gelu: bool = False) -> FrozenLinear:
            return FrozenLinear(weight.to(precision), bias.to(precision), then_gelu=then_gelu)

        def scaled(layer: str, scale: Tensor) -> tuple[Tensor, Tensor]:
            weight, bias = _layer(weights, f"{name}.{layer}")
            return weight * scale[:, None], bias * scale

        self._heads, self._precision = config["num_attention_heads"], precision
        self._norms = [(*_layer(weights, f"{name}.norm{at}"), config["layer_norm_eps"]) for at in (1, 2)]
        first_scale, second_scale = (weights[f"{name}.layer_scale{at}.lambda1"] for at in (1, 2))
        temperature = torch.full_like(first_scale, (len(first_scale) // self._heads) ** -0.5)
        query = scaled("attention.attention.query", temperature)
        key, value = (_layer(weights, f"{name}.attention.attention.{role}") for role in ("key", "value"))
        # The softmax ignores the key's bias, and scores without it are smaller, so they lose less to rounding.
        key = (key[0], torch.zeros_like(key[1]))
        self._query_key_value = frozen(*(torch.cat(parts) for parts in zip(query, key, value, strict=True)))
        self._merge_heads = frozen(*scaled("attention.output.dense", first_scale))
        self._widen = frozen(*_layer(weights, f"{name}.mlp.fc1"), then_gelu=True)
        self._narrow = frozen(*scaled("mlp.fc2", second_scale))

    def add_to(self, tokens: Tensor) -> None:
        fused = self._query_key_value(self._normalised(tokens, 0))
        attended = _attend(*fused.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4))
        tokens += self._merge_heads(attended.transpose(1, 2).flatten(2))
        tokens += self._narrow(self._widen(self._normalised(tokens, 1)))

    def _normalised(self, tokens: Tensor, which: int) -> Tensor:
        return layer_norm(tokens, tokens.shape[2:], *self._norms[which]).to(self._precision)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """All are (photos, heads, tokens, head width), and the query is scaled already."""
    if query.is_cpu and query.dtype == torch.bfloat16:
        # The fused CPU kernel works in tiles too small for the matrix unit, and one photo's scores fit in the cache.
        return (query @ key.mT).softmax(dim=3) @ value
    return scaled_dot_product_attention(query, key, value, scale=1.0)


def _positions(stored: Tensor, grid: int) -> Tensor:
    """(1, 1 + grid * grid, width), from those of the resolution that the model was trained at."""
    side = math.isqrt(stored.shape[1] - 1)
    patches = stored[:, 1:].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    patches = interpolate(patches, size=(grid, grid), mode="bicubic", align_corners=False)
    return torch.cat([stored[:, :1], patches.flatten(2).mT], dim=1)


def _layer(weights: Weights, name: str) -> tuple[Tensor, Tensor]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]
