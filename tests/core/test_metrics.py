import numpy as np
import pytest

from zslengine.core.metrics import keypoint_hits, recognition_figures

UNSEEN = np.array([False, False, True, True])


def test_figures_of_a_case_worked_by_hand():
    scores = np.array([[9, 0, 0, 1], [0, 1, 9, 0], [9, 0, 5, 0], [0, 0, 9, 0], [0, 0, 9, 0], [0, 0, 9, 1.0]])
    figures = recognition_figures(scores, np.array([0, 1, 2, 2, 2, 3]), UNSEEN)
    assert figures["zsl"] == pytest.approx(50)
    assert figures["zsl_per_photo"] == pytest.approx(75)
    assert figures["seen"] == pytest.approx(50)
    assert figures["unseen"] == pytest.approx(100 / 3)
    assert figures["h"] == pytest.approx(40)


def test_ausuc_equals_a_sweep_over_penalties():
    random = np.random.default_rng(0)
    labels = random.choice(4, 60, p=[0.5, 0.1, 0.3, 0.1])
    scores = random.normal(size=(60, 4)) + np.eye(4)[labels]
    turns = np.sort(scores[:, :2].max(axis=1) - scores[:, 2:].max(axis=1))
    sweep = [recognition_figures(scores - penalty * ~UNSEEN, labels, UNSEEN) for penalty in [-99, *(turns + 1e-9)]]
    area = np.trapezoid([point["seen"] for point in sweep], [point["unseen"] for point in sweep]) / 100**2
    assert recognition_figures(scores, labels, UNSEEN)["ausuc"] == pytest.approx(area)


def test_figures_without_seen_test_photos_are_null():
    figures = recognition_figures(np.eye(4)[2:], np.array([2, 3]), UNSEEN)
    assert (figures["zsl"], figures["seen"], figures["h"], figures["ausuc"]) == (100, None, None, None)


def test_a_hit_is_within_a_tenth_of_the_longer_side():
    found = np.array([[[19.0, 0, 1], [21, 0, 1], [np.nan, np.nan, 1]]])
    assert keypoint_hits(found, np.zeros((1, 3, 3)), np.array([[50, 0, 150, 200]])).tolist() == [[True, False, False]]
