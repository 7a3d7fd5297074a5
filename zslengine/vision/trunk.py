"""What the trained blocks take in: the frozen trunk's output for plain and augmented photos, fresh or from disk."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torchvision.transforms import InterpolationMode, v2

from zslengine.core.files import digest_values, write_arrays
from zslengine.core.progress import Progress
from zslengine.core.workspace import workspace
from zslengine.vision.backbone import Backbone
from zslengine.vision.blocks import TunableNetwork
from zslengine.vision.cache import BATCH, CACHE_FORMAT, View, is_whole, view_key
from zslengine.vision.networks import INPUT_SIDE

# Photos are often cut tightly to the bird already, so a much smaller crop would lose what tells the species.
SMALLEST_CROP = 0.6  # of the area


class Sample(NamedTuple):
    """A photo as it is, or one numbered draw of its random flip and crop."""

    row: int
    draw: int | None = None


def flip_and_crop(image: Image.Image, side: int, seed: int) -> Image.Image:
    # The crop's shape varies around the photo's own, which the backbone stretches to a square as well.
    shape = image.width / image.height
    crop = v2.RandomResizedCrop(side, (SMALLEST_CROP, 1), (shape * 3 / 4, shape * 4 / 3), InterpolationMode.BICUBIC)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return v2.RandomHorizontalFlip()(crop(image))


class TrunkOutputs:
    """Computed from the photos at every call. A draw depends on the seed and the photo's content alone."""

    def __init__(self, backbone: Backbone, network: TunableNetwork, views: Sequence[View], seed: int) -> None:
        self._backbone, self._network, self._views, self._seed = backbone, network, views, seed
        self._keys = [view_key(view) for view in views]

    def prepare(self, samples: Iterable[Sample], progress: Progress) -> None:
        """Hear which samples will be asked for."""

    def __call__(self, samples: Sequence[Sample]) -> Tensor:
        with ThreadPoolExecutor(torch.get_num_threads()) as decoders:  # or a GPU would wait for the photos
            images = list(decoders.map(View.image, [self._views[sample.row] for sample in samples]))
        for index, sample in enumerate(samples):
            if sample.draw is not None:
                images[index] = flip_and_crop(images[index], self._backbone.network.side, self._draw_seed(sample))
        return self._network.trunk(self._backbone.pixels(images))

    def _draw_seed(self, sample: Sample) -> int:
        return int(digest_values(self._keys[sample.row], self._seed, sample.draw, SMALLEST_CROP)[:15], 16)


class StoredTrunkOutputs(TrunkOutputs):
    """Computed once and kept in half precision, one file a sample, for every run that freezes the same blocks."""

    def __init__(self, backbone: Backbone, network: TunableNetwork, views: Sequence[View], seed: int) -> None:
        super().__init__(backbone, network, views, seed)
        self._folder = trunk_folder(backbone, network.frozen_blocks)

    def prepare(self, samples: Iterable[Sample], progress: Progress) -> None:
        distinct = list(dict.fromkeys(samples))
        wanted = [sample for sample in distinct if not is_whole(self._entry(sample))]
        for start in range(0, len(wanted), BATCH):
            progress.advance("Frozen blocks", start, len(wanted))
            batch = wanted[start : start + BATCH]
            for sample, hidden in zip(batch, super().__call__(batch).half().cpu(), strict=True):
                write_arrays(self._entry(sample), {"hidden": hidden.numpy()})

    def __call__(self, samples: Sequence[Sample]) -> Tensor:
        stored = [load_file(self._entry(sample))["hidden"] for sample in samples]
        return torch.stack(stored).to(self._backbone.device).float()

    def _entry(self, sample: Sample) -> Path:
        draw = "" if sample.draw is None else f"-{self._draw_seed(sample):x}"
        return self._folder / f"{self._keys[sample.row]}{draw}.safetensors"


def trunk_folder(backbone: Backbone, frozen_blocks: int) -> Path:
    digest = digest_values(CACHE_FORMAT, INPUT_SIDE, backbone.digest)[:16]
    return workspace() / "cache" / f"{digest}-trunk-{frozen_blocks}"
