"""Load a timm or transformers model from a folder, behind one calling convention."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from zslengine.core.files import read_json

INPUT_SIDE = 224


class Network(NamedTuple):
    """`encode` gives tokens (photos, tokens, width) or a map (photos, width, rows, columns)."""

    encode: Callable[[Tensor], Tensor]
    side: int
    mean: Sequence[float]
    spread: Sequence[float]
    model: nn.Module


def load_network(folder: Path, device: torch.device) -> Network:
    """Each library takes seconds to import, so only one is. Neither may unpickle or run the folder's code."""
    is_timm = "architecture" in read_json(folder / "config.json")
    return _from_timm(folder, device) if is_timm else _from_transformers(folder, device)


def _from_timm(folder: Path, device: torch.device) -> Network:
    import timm

    (folder / "model.safetensors").stat()  # without this file, timm would turn to a pickled one
    model: Any = timm.create_model(f"local-dir:{folder}", pretrained=True).to(device).eval()
    config = model.pretrained_cfg

    def encode(pixels: Tensor) -> Tensor:
        hidden = model.forward_features(pixels)
        return hidden.permute(0, 3, 1, 2) if getattr(model, "output_fmt", None) == "NHWC" else hidden

    side = config["input_size"][-1] if config.get("fixed_input_size") else INPUT_SIDE
    return Network(encode, side, config["mean"], config["std"], model)


def _from_transformers(folder: Path, device: torch.device) -> Network:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
    )
    vision = getattr(model, "vision_model", model).to(device).eval()
    colours = read_json(folder / "preprocessor_config.json")
    mean, spread = colours["image_mean"], colours["image_std"]
    return Network(lambda pixels: vision(pixel_values=pixels).last_hidden_state, INPUT_SIDE, mean, spread, vision)
