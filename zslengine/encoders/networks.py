"""Load a timm or transformers model from a folder, behind one calling convention."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from zslengine.core.files import read_json
from zslengine.encoders.dinov2 import Dinov2, is_plain_dinov2

INPUT_SIDE = 224


@dataclass(frozen=True)
class Encoder:
    """`encode` gives tokens (photos, tokens, width) or a map (photos, width, rows, columns)."""

    encode: Callable[[Tensor], Tensor]
    side: int
    mean: Sequence[float]
    spread: Sequence[float]

    def square(self, image: Image.Image) -> np.ndarray:
        """(side, side, 3) bytes. The image is stretched, so positions relative to it carry over unchanged."""
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))

    def pixels(self, squares: Tensor) -> Tensor:
        levels = squares / 255
        return ((levels - levels.new_tensor(self.mean)) / levels.new_tensor(self.spread)).permute(0, 3, 1, 2)


@dataclass(frozen=True)
class Network(Encoder):
    """The library's own model, in float32."""

    model: nn.Module

    def in_precision(self, precision: torch.dtype) -> Encoder:
        def encode(pixels: Tensor) -> Tensor:
            with torch.autocast(pixels.device.type, precision):
                return self.encode(pixels)

        return self if precision == torch.float32 else Encoder(encode, self.side, self.mean, self.spread)


def load_lean(folder: Path, device: torch.device, precision: torch.dtype) -> Encoder | None:
    """None unless the folder has a DINOv2 stored as its makers store it."""
    config, file = read_json(folder / "config.json"), folder / "model.safetensors"
    if is_plain_dinov2(config) and file.exists():
        # Copies, or the few tensors that are kept as they are would hold the whole file in memory.
        weights = {name: weight.to(device, torch.float32, copy=True) for name, weight in load_file(file).items()}
        with suppress(KeyError):
            return Encoder(Dinov2(config, weights, INPUT_SIDE, precision), INPUT_SIDE, *_colours(folder))
    return None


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
    return Network(lambda pixels: vision(pixel_values=pixels).last_hidden_state, INPUT_SIDE, *_colours(folder), vision)


def _colours(folder: Path) -> tuple[Sequence[float], Sequence[float]]:
    config = read_json(folder / "preprocessor_config.json")
    return config["image_mean"], config["image_std"]
