"""A ViT's last block for the class token alone: the same result for a small fraction of the work."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

Layer = Callable[[Tensor], Tensor]


class Projection(NamedTuple):
    weight: Tensor
    bias: Tensor | None


class ClassTokenBlock(NamedTuple):
    norm: Layer
    query: Projection
    key: Projection
    value: Projection
    heads: int
    after_attention: Layer
    feed_forward: Layer

    def __call__(self, tokens: Tensor) -> Tensor:
        """(photos, tokens, width) to (photos, width)."""
        token = tokens[:, 0] + self.after_attention(self._attend(self.norm(tokens)))
        return token + self.feed_forward(token)

    def _attend(self, tokens: Tensor) -> Tensor:
        """With one query, the key and value weights can act once a head rather than once a token."""
        query = nn.functional.linear(tokens[:, 0], *self.query).unflatten(1, (self.heads, -1))
        to_keys, to_values = (part.weight.unflatten(0, (self.heads, -1)) for part in (self.key, self.value))
        # The key's bias adds the same to every token's score, which the softmax ignores.
        probe = torch.einsum("phd,hdw->phw", query * query.shape[2] ** -0.5, to_keys)  # (photos, heads, width)
        gathered = (probe @ tokens.mT).softmax(dim=2) @ tokens
        values = torch.einsum("phw,hdw->phd", gathered, to_values).flatten(1)
        return values if self.value.bias is None else values + self.value.bias


def class_token_block(block: Any) -> ClassTokenBlock | None:
    """A view on the block's own weights, or None unless it is a plain pre-norm block."""
    match type(block).__name__:
        case "Dinov2Layer" | "Dinov2WithRegistersLayer" if hasattr(block.attention, "q_proj"):
            feed_forward = nn.Sequential(block.norm2, block.mlp, block.layer_scale2)
            return _from_transformers(block.norm1, block.attention, block.layer_scale1, feed_forward)
        case "ViTLayer" if hasattr(block.attention, "q_proj"):
            feed_forward = nn.Sequential(block.layernorm_after, block.mlp)
            return _from_transformers(block.layernorm_before, block.attention, nn.Identity(), feed_forward)
        case "Block" if _is_plain(block.attn):
            return _from_timm(block)
    return None


def _from_transformers(norm: Layer, attention: Any, scale: nn.Module, feed_forward: Layer) -> ClassTokenBlock:
    linears = (attention.q_proj, attention.k_proj, attention.v_proj)
    query, key, value = (Projection(linear.weight, linear.bias) for linear in linears)
    heads = len(query.weight) // attention.head_dim
    return ClassTokenBlock(norm, query, key, value, heads, nn.Sequential(attention.o_proj, scale), feed_forward)


def _from_timm(block: Any) -> ClassTokenBlock:
    fused = block.attn.qkv
    biases = [None] * 3 if fused.bias is None else fused.bias.chunk(3)
    query, key, value = map(Projection, fused.weight.chunk(3), biases)
    after_attention = nn.Sequential(block.attn.proj, block.ls1)
    feed_forward = nn.Sequential(block.norm2, block.mlp, block.ls2)
    return ClassTokenBlock(block.norm1, query, key, value, block.attn.num_heads, after_attention, feed_forward)


def _is_plain(attention: nn.Module) -> bool:
    """Some of timm's models normalise queries and keys, or gate the values."""
    active = {name for name, layer in attention.named_children() if not isinstance(layer, nn.Identity | nn.Dropout)}
    return type(attention).__name__ == "Attention" and active == {"qkv", "proj"}
