import numpy as np
import pytest

from zslengine.analysis.results.mistakes import CLASS, SEEN, Confusion, accuracy_by_class
from zslengine.store.catalogue import built_in
from zslengine.store.evaluation import read_evaluation


@pytest.mark.parametrize("method", ["aibe", "pzsc"])
def test_accuracy_by_class_averages_to_the_runs_own_figures(method):
    run = built_in(method)
    conventional, generalised = (
        accuracy_by_class({"run": Confusion.of(read_evaluation(run), generalised=flag)}) for flag in (False, True)
    )
    assert len(conventional) == 50
    assert conventional["run"].mean() == pytest.approx(run.metrics["zsl"])
    means = generalised.groupby(SEEN)["run"].mean().to_dict()
    assert means == pytest.approx({key: run.metrics[key] for key in ("seen", "unseen")})


def test_the_commonest_mistakes_leave_out_right_answers_and_empty_cells():
    confusion = Confusion(["a", "b", "c"], np.ones(3, bool), np.array([[9, 1, 0], [3, 1, 0], [0, 0, 0]]))
    assert confusion.commonest(5).to_numpy().tolist() == [["b", "a", 3, 75], ["a", "b", 1, 10]]


def test_runs_on_other_classes_leave_gaps_and_untested_classes_are_left_out():
    first = Confusion(["a", "b", "c"], np.ones(3, bool), np.array([[4, 0, 0], [3, 1, 0], [0, 0, 0]]))
    second = Confusion(["b", "d"], np.ones(2, bool), np.eye(2, dtype=int))
    table = accuracy_by_class({"first": first, "second": second}).fillna(-1)
    assert table[[CLASS, "first", "second"]].to_numpy().tolist() == [["b", 25, 100], ["a", 100, -1], ["d", -1, 100]]
