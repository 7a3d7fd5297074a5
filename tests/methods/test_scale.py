"""Large data takes other routes, which must lead to the same place."""

import tracemalloc

import numpy as np
import torch

from zslengine.core.progress import SILENT
from zslengine.maps.neighbours import nearest, trustworthiness, unit
from zslengine.methods.aibe import fit as aibe
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.common import calibration
from zslengine.methods.common.whitening import class_means


def test_a_sparse_class_graph_trains_the_same_centres(world, monkeypatch):
    def centres():
        settings = AibeSettings(steps=20, width=16, edge_weight=0.3)
        return aibe.fit(world[0], settings, seed=0, device=torch.device("cpu"), progress=SILENT).with_usa.centres

    dense = centres()
    monkeypatch.setattr("zslengine.methods.common.graph_embedding.SPARSE_FROM", 2)
    np.testing.assert_allclose(centres(), dense, atol=1e-3)


def test_a_sample_of_the_photos_gives_much_the_same_confidence(world, monkeypatch):
    photos, labels = unit(world[0].features), world[0].labels
    centres = class_means(photos, labels, labels.max() + 1)
    whole = calibration.fit_centre_calibration(photos, labels, centres)
    monkeypatch.setattr(calibration, "MOST_SCORES", 250 * len(centres))
    sampled = calibration.fit_centre_calibration(photos, labels, centres)
    assert 0 < abs(sampled.familiar_from - whole.familiar_from) < 0.01


def test_searches_hold_no_table_of_photos_by_photos(monkeypatch):
    monkeypatch.setattr("zslengine.maps.neighbours.COSINES_AT_ONCE", 2**16)
    photos = unit(np.random.default_rng(0).normal(size=(3000, 8)))
    tracemalloc.start()
    nearest(photos, photos, 3)
    trustworthiness(photos, photos[:, :2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(photos) ** 2 / 2
