import numpy as np
import pytest

from zslengine.core.errors import UserError
from zslengine.data.splits import Role
from zslengine.methods.common.alignment_inputs import draw_pool
from zslengine.methods.transport.spec import TransportSettings
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_split

SPLIT = read_split(built_in("detector"))


def pool(**settings):
    return draw_pool(SPLIT, TransportSettings(**settings), 0)


def test_a_long_tail_runs_from_sixty_photos_to_three():
    _, sizes = np.unique(SPLIT.labels[pool(imbalance=20)], return_counts=True)
    assert (len(sizes), sizes.min(), sizes.max()) == (50, 3, 60)


def test_a_mixed_pool_has_every_test_photo_in_no_telling_order():
    rows = pool(pool="mixed")
    assert sorted(rows) == SPLIT.rows(Role.TEST_SEEN, Role.TEST_UNSEEN).tolist()
    assert abs(np.corrcoef(SPLIT.roles[rows], np.arange(len(rows)))[0, 1]) < 0.05


def test_a_share_that_leaves_nothing_is_refused():
    assert len(pool(pool_share=0.5)) == 1484
    with pytest.raises(UserError, match="leaves no photo"):
        pool(pool_share=1e-6)
