import numpy as np
import pytest
import torch

from zslengine.birds.finder.birdness import fit_birdness

WIDTH, SIDE = 64, 8
LEFT_HALF = np.array([[0, 0, 0.5, 1]])


class Stored:
    def __init__(self, patches):
        self._patches = patches

    def __len__(self):
        return len(self._patches)

    def patches(self, rows):
        return self._patches[list(rows)]


def pictures(count, bird=0.0):
    """Noise with a look of its own in each picture. A bird shows in the first channel of the left half."""
    patches = torch.randn(count, SIDE, SIDE, WIDTH) + torch.randn(count, 1, 1, WIDTH)
    patches[:, :, : SIDE // 2, 0] += bird
    return patches


@pytest.fixture(scope="module")
def birdness():
    torch.manual_seed(0)
    return fit_birdness(Stored(pictures(60, bird=10)), [LEFT_HALF] * 60, Stored(pictures(2)), [Stored(pictures(100))])


def test_a_birds_patches_score_one_and_the_others_nought(birdness):
    values = birdness.of_patches(pictures(200, bird=10)).unflatten(1, (SIDE, SIDE))
    assert values[..., : SIDE // 2].mean() == pytest.approx(1, abs=0.1)
    assert values[..., SIDE // 2 :].mean() == pytest.approx(0, abs=0.1)


def test_the_threshold_holds_for_new_pictures(birdness):
    assert 0 < (birdness.of_views(pictures(2000)) > birdness.threshold).mean() < 0.05
    assert all(birdness.score(one[None]) > 0.5 for one in pictures(50, bird=10))
