import numpy as np
import pytest
from PIL import Image

from zslengine.core.progress import SILENT
from zslengine.jobs.request import Request
from zslengine.pipelines.training.launch import train_here


@pytest.fixture
def not_birds(tmp_path):
    folder, random = tmp_path / "not-birds", np.random.default_rng(0)
    folder.mkdir()
    for number in range(10):
        Image.fromarray(random.integers(90, 160, (60, 80, 3), dtype=np.uint8)).save(folder / f"{number}.jpg")
    return folder


def test_held_out_photos_are_measured_and_never_learned_from(cub, tiny_backbone, not_birds):
    def train(method, **request):
        return train_here(Request(method=method, data=cub, backbone=tiny_backbone, **request), None, SILENT)

    request = {"features": train("detector").name, "not_birds": not_birds, "settings": {"epochs": ["4"]}}
    first = train("locator", **request)
    assert (first.metrics["test_photos"], first.metrics["test_photos_without_bird"]) == (10, 2)
    assert first.metrics["birds_found"] > first.metrics["false_alarms"]

    for number in np.random.default_rng(0).permutation(10)[:2]:
        (not_birds / f"{number}.jpg").write_bytes((cub / f"images/001.Red_Bird/{number % 5}.jpg").read_bytes())
    second = train("locator", **request)
    assert second.metrics["false_alarms"] > first.metrics["false_alarms"]
    assert (second.folder / "weights.safetensors").read_bytes() == (first.folder / "weights.safetensors").read_bytes()
