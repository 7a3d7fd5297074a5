"""Each metric against its definition, worked out one photo at a time. Small whole scores make ties common."""

import itertools
import math
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support.seeded import seeded
from zslengine.core.metrics import box_overlaps, keypoint_hits, recognition_figures, seen_unseen_curve


@st.composite
def trials(draw, both_sides=False, ties=True):
    unseen = np.array(draw(st.permutations([False, True, *draw(st.lists(st.booleans(), max_size=4))])))
    labels = draw(st.lists(st.integers(0, len(unseen) - 1), min_size=1, max_size=15))
    labels += [unseen.argmin(), unseen.argmax()] if both_sides else []
    scores = draw(
        arrays(float, (len(labels), len(unseen)), elements=st.integers(-4, 4), unique=False, fill=st.nothing())
    )
    return scores if ties else scores + np.arange(len(unseen)) / 8, np.array(labels), unseen


@st.composite
def boxes(draw):
    x, y, width, height = (draw(st.integers(0, 6)) for _ in range(4))
    return [x, y, x + width, y + height]


def accuracy(scores, labels, tested, offered):
    """The mean, over the tested classes that have photos, of the share that are named right. The first wins a tie."""
    shares = []
    for label in set(labels) & set(np.flatnonzero(tested)):
        answers = [max(np.flatnonzero(offered), key=row.__getitem__) for row in scores[labels == label]]
        shares.append(answers.count(label) / len(answers))
    return 100 * mean(shares) if shares else None


@seeded(200)
@given(trials())
def test_accuracies_follow_their_definitions(trial):
    scores, labels, unseen = trial
    figures, everything = recognition_figures(*trial), np.ones_like(unseen)
    on_seen, on_unseen = (accuracy(scores, labels, side, everything) for side in (~unseen, unseen))
    harmonic = None if None in (on_seen, on_unseen) else on_seen and on_unseen and 2 / (1 / on_seen + 1 / on_unseen)
    expected = {"zsl": accuracy(scores, labels, unseen, unseen), "seen": on_seen, "unseen": on_unseen, "h": harmonic}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert (figures["ausuc"] is None) == (harmonic is None)


@seeded(100)
@given(trials(both_sides=True))
def test_ausuc_is_the_area_under_a_sweep_of_every_penalty(trial):
    scores, labels, unseen = trial
    sweep = [
        [accuracy(scores - penalty * ~unseen, labels, side, np.ones_like(unseen)) / 100 for side in (unseen, ~unseen)]
        for penalty in np.arange(-8.5, 9)
    ]
    area = sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in itertools.pairwise(sweep))
    assert recognition_figures(*trial)["ausuc"] == pytest.approx(area)
    unseen_curve, seen_curve = seen_unseen_curve(*trial)
    assert [unseen_curve[0], seen_curve[0], unseen_curve[-1], seen_curve[-1]] == pytest.approx(sweep[0] + sweep[-1])


@seeded(100)
@given(trials(both_sides=True, ties=False), st.data())
def test_figures_ignore_order_scale_and_the_size_of_a_class(trial, data):
    scores, labels, unseen = trial
    rows = data.draw(st.permutations([*range(len(labels)), *np.flatnonzero(labels == labels[0])]))
    columns = np.array(data.draw(st.permutations(range(len(unseen)))))
    changed = recognition_figures(4 * scores[rows][:, columns] - 3, columns.argsort()[labels[rows]], unseen[columns])
    assert changed | {"zsl_per_photo": 0} == pytest.approx(recognition_figures(*trial) | {"zsl_per_photo": 0})


@seeded(200)
@given(boxes(), boxes())
def test_overlap_counts_shared_pixels(one, other):
    first, second = (set(itertools.product(range(x0, x1), range(y0, y1))) for x0, y0, x1, y1 in (one, other))
    expected = len(first & second) / max(len(first | second), 1)
    assert box_overlaps(np.array([one], float), np.array([other], float)) == pytest.approx([expected])


@seeded(100)
@given(boxes(), arrays(float, (2, 1, 5, 3), elements=st.integers(0, 8), fill=st.nothing()))
def test_a_keypoint_hits_within_a_tenth_of_the_longer_side(box, points):
    radius = max(box[2] - box[0], box[3] - box[1])
    expected = [math.dist(found[:2], annotated[:2]) <= radius for found, annotated in zip(*points[:, 0], strict=True)]
    assert keypoint_hits(*points, 10 * np.array([box], float)).tolist() == [expected]
