"""Feature extraction and grounding, against plain uses of transformers."""

import itertools
import json
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from benchmarks.speed.measuring import Bench, Row, clock, comparison, medians, timed
from zslengine.core.workspace import workspace
from zslengine.data.cub import read_cub
from zslengine.data.photos import read_photo
from zslengine.pipelines.grounding import Grounder
from zslengine.runs.catalogue import grounding_runs
from zslengine.vision.backbone import Backbone
from zslengine.vision.cache import CachedFeatures, View
from zslengine.vision.device import has_bfloat16, pick_device
from zslengine.vision.networks import INPUT_SIDE

PLAIN_BATCH = 16
PLAIN_PASS = "one plain float32 pass"


class PlainModel:
    """The library's model and image processor, as its documentation uses them, at our input size."""

    def __init__(self, bench: Bench) -> None:
        self.device = pick_device(bench.device)
        self._model = transformers.AutoModel.from_pretrained(bench.backbone).to(self.device).eval()
        self._processor = transformers.AutoImageProcessor.from_pretrained(
            bench.backbone, size={"height": INPUT_SIDE, "width": INPUT_SIDE}, do_center_crop=False
        )

    @torch.inference_mode()
    def extract(self, files: list[Path], precision: AbstractContextManager[Any]) -> list[torch.Tensor]:
        batches = (files[start : start + PLAIN_BATCH] for start in range(0, len(files), PLAIN_BATCH))
        with precision:
            return [self._forward(self._pixels(batch)) for batch in batches]

    def one_pass(self, file: Path) -> Callable[[], float]:
        """The network alone, with no decoding."""
        pixels = self._pixels([file])
        return clock(torch.inference_mode()(lambda: self._forward(pixels)))

    def _pixels(self, files: list[Path]) -> torch.Tensor:
        images = [Image.open(file).convert("RGB") for file in files]
        return self._processor(images, return_tensors="pt").pixel_values.to(self.device)

    def _forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self._model(pixel_values=pixels).last_hidden_state.cpu()


def sample_photos(bench: Bench, count: int) -> list[Path]:
    photos = read_cub(bench.whole_photos)
    return [photos.file(row) for row in range(0, len(photos.paths), max(1, len(photos.paths) // count))][:count]


def extraction(bench: Bench) -> list[str]:
    plain = PlainModel(bench)
    on_cpu, backbone = plain.device.type == "cpu", Backbone(bench.backbone, plain.device).loaded()
    files = sample_photos(bench, 64 if on_cpu else 1000)

    def ours() -> float:
        shutil.rmtree(workspace() / "cache", ignore_errors=True)  # the benchmark's own workspace
        return timed(lambda: CachedFeatures(backbone, [View(file) for file in files]))

    baselines: dict[str, tuple[Callable[[], Any], float]] = {"a plain float32 loop": (nullcontext, 1)}
    if not on_cpu:
        baselines["a plain float32 loop"] = (nullcontext, 5)
    elif has_bfloat16(plain.device):
        autocast = (lambda: torch.autocast("cpu", torch.bfloat16), 1.4)
        baselines = {"a plain float32 loop": (nullcontext, 3.5), "that under bfloat16 autocast": autocast}

    def loop(precision: Callable[[], Any]) -> Callable[[], float]:
        return clock(lambda: plain.extract(files, precision()))

    seconds, *theirs = medians(ours, *(loop(precision) for precision, _ in baselines.values()), repeats=3)
    rows = [
        Row("a photo, from its file to the cache", seconds / len(files), name, own / len(files), at_least=target)
        for (name, (_, target)), own in zip(baselines.items(), theirs, strict=True)
    ]
    return [comparison("Feature extraction", rows)]


def grounding(bench: Bench) -> list[str]:
    plain, grounder, files = PlainModel(bench), Grounder(grounding_runs(), bench.device), sample_photos(bench, 41)
    turns = itertools.cycle(files)
    ground = clock(lambda: json.dumps(grounder.ground(read_photo(next(turns)))))
    ours, theirs = medians(ground, plain.one_pass(files[0]), repeats=len(files))
    target = 1.0 if has_bfloat16(plain.device) else 2.3
    return [comparison("Grounding", [Row("one more photo in `zsl ground`", ours, PLAIN_PASS, theirs, at_most=target)])]
