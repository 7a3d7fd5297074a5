import numpy as np
import pytest
import torch

from zslengine.birds.parts.regions import RegionHead, moved, pool_parts, pool_regions
from zslengine.core.metrics import box_overlaps


def test_roi_pooling_averages_each_of_nine_cells():
    patches = torch.randn(1, 12, 12, 2)
    pooled = pool_regions(patches, torch.tensor([[[0.25, 0.5, 1, 1]]]))
    torch.testing.assert_close(pooled[0, 0], patches[0, 6:, 3:].reshape(3, 2, 3, 3, 2).mean(dim=(1, 3)).flatten())


def test_a_part_under_a_seventh_is_pooled_as_zeros():
    parts = np.array([[[0, 0, 1, 1, 0.15], [0, 0, 1, 1, 0.14]]])
    assert pool_parts(torch.ones(1, 4, 4, 1), parts).ravel().tolist() == [1, 0]


def test_the_heads_learn_to_pick_and_to_move_proposals():
    torch.manual_seed(0)
    centres = (torch.arange(16) + 0.5) / 16

    def scene():
        """Two parts, each lighting its own channel."""
        corners = 0.1 + 0.5 * torch.rand(16, 2, 2)
        inside = (centres >= corners[..., None]) & (centres <= corners[..., None] + 0.3)
        trunk = (inside[:, :, 1, :, None] & inside[:, :, 0, None, :]).float().repeat(1, 8, 1, 1)
        boxes = torch.cat([corners, corners + 0.3, torch.ones(16, 2, 1)], dim=2)
        return trunk, boxes, moved(boxes[:, :, None, :4], 0.2 * torch.randn(16, 2, 4, 4))

    head = RegionHead(16, 2)
    optimiser = torch.optim.Adam(head.parameters(), 0.01)
    for _ in range(200):
        trunk, boxes, proposals = scene()
        optimiser.zero_grad()
        head.loss(trunk, proposals.flatten(1, 2), boxes).backward()
        optimiser.step()

    trunk, boxes, proposals = scene()
    with torch.no_grad():
        chosen, swapped = (head.choose(trunk, tries).numpy() for tries in (proposals, proposals.flip(1)))
    best_proposal = box_overlaps(proposals.numpy(), boxes[:, :, None].numpy()).max(axis=2)
    assert box_overlaps(chosen, boxes.numpy()).mean() > best_proposal.mean()
    assert np.median(swapped[..., 4]) < 1 / 7 < np.median(chosen[..., 4])


def test_box_overlap_is_intersection_over_union():
    found = np.array([[0, 0, 2, 2], [0, 0, 1, 1], [1, 1, 1, 1]])
    assert box_overlaps(found, np.array([[1, 0, 3, 2], [2, 2, 3, 3], [1, 1, 1, 1]])) == pytest.approx([1 / 3, 0, 0])
