import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from zslengine.analysis.layouts import lay_out, place, visual_centres


@pytest.mark.parametrize("projection", ["tsne", "umap"])
def test_photos_and_centres_land_in_their_own_cluster(projection):
    labels = np.repeat(np.arange(4), 20)
    photos = normalize(np.eye(8)[labels] + 0.05 * np.random.default_rng(0).normal(size=(80, 8))).astype(np.float32)
    layout = lay_out(projection, photos)
    centres = place(visual_centres(photos, labels), photos, layout)
    assert cdist(layout, centres).argmin(axis=1).tolist() == labels.tolist()


def test_a_cached_map_serves_its_own_photos_only_and_survives_damage(home):
    photos = np.random.default_rng(0).normal(size=(12, 4)).astype(np.float32)
    first = lay_out("tsne", photos)
    (entry,) = home.rglob("tsne-*")
    assert not np.array_equal(lay_out("tsne", photos[::-1]), first)
    entry.write_bytes(b"torn")
    np.testing.assert_array_equal(lay_out("tsne", photos), first)
