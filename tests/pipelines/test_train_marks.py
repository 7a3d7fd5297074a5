import numpy as np
import pytest

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.core.progress import SILENT
from zslengine.jobs.request import Request
from zslengine.pipelines.training.launch import train_here
from zslengine.store.tables import read_features, read_split


@pytest.fixture
def train(cub, tiny_backbone, monkeypatch):
    # On a backbone with random weights, the detector is sure of hardly any part.
    monkeypatch.setattr("zslengine.data.anatomy.MISSING_BELOW", 0)

    def train(**settings):
        request = Request(method="marks", data=cub, backbone=tiny_backbone, settings={"width": ["8"], **settings})
        return train_here(request, None, SILENT)

    return train


def test_only_the_seen_classes_attributes_reach_the_weights(train, cub):
    def weights_after_reversing(classes):
        file = cub / "attributes/class_attribute_labels_continuous.txt"
        table = np.loadtxt(file)
        table[classes] = table[classes, ::-1]
        np.savetxt(file, table, fmt="%.2f")
        return (train(recoloured_photos=["0"]).folder / "weights.safetensors").read_bytes()

    run = train(recoloured_photos=["4"])
    weights, unseen = (run.folder / "weights.safetensors").read_bytes(), read_split(run).unseen
    assert read_features(run, "marks").shape == (40, len(MARKS))
    assert (run.metrics["test_photos"], run.metrics["recoloured_photos"]) == (10, 4)
    assert weights_after_reversing(unseen) == weights
    assert weights_after_reversing(~unseen) != weights
