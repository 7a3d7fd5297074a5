"""On a Mac, the models that a server's viewers share are used by one thread at a time. The Mac is imitated."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from PIL import Image
from torch.overrides import TorchFunctionMode

from tests.support.imitation_gpu import OUT_OF_MEMORY
from tests.support.tiny_image_text import write_image_text_model
from zslengine.birds.parts.detector import PartDetector
from zslengine.core.errors import UserError
from zslengine.data.photos import read_photo
from zslengine.encoders import device
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.image_text import ImageTextModel
from zslengine.pipelines.grounding.grounder import Grounder
from zslengine.pipelines.grounding.runs import grounding_runs

CPU = torch.device("cpu")


class Rival(TorchFunctionMode):
    """At each of this thread's operations, another thread tries to take its turn."""

    def __init__(self):
        super().__init__()
        self.got_in, self._thread = set(), ThreadPoolExecutor(1)

    def __torch_function__(self, function, types, arguments=(), options=None):
        self.got_in.add(self._thread.submit(self._try).result())
        return function(*arguments, **options or {})

    def _try(self):
        if got_in := device._MPS.acquire(blocking=False):
            device._MPS.release()
        return got_in


@pytest.mark.parametrize("is_mac", [True, False])
def test_only_a_mac_keeps_other_threads_out_of_the_encoders(tiny_backbone, tmp_path, monkeypatch, is_mac):
    backbone, model = Backbone(tiny_backbone, CPU), ImageTextModel(write_image_text_model(tmp_path / "model"), CPU)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: is_mac)
    image = Image.new("RGB", (40, 30))
    with Rival() as rival:
        backbone.loaded()([image])
        model.embed_texts(["a bird"])
        model.embed_images([image])
    assert rival.got_in == {not is_mac}


def test_a_mac_keeps_other_threads_out_of_all_grounding_until_it_ends_or_fails(cardinal, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with Rival() as rival:
        grounder = Grounder(grounding_runs(), "cpu")
        assert grounder.sight(read_photo(cardinal))
    assert rival.got_in == {False}

    def full(*_):
        raise OUT_OF_MEMORY[1]

    monkeypatch.setattr(PartDetector, "detect", full)
    with pytest.raises(UserError, match="The GPU ran out of memory reading a photo"):
        grounder.sight(read_photo(cardinal))
    with Rival() as rival:
        torch.ones(1)
    assert rival.got_in == {True}
