import numpy as np

from zslengine.core.progress import SILENT
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.common.centres import NearestCentre
from zslengine.methods.task import Task
from zslengine.methods.validation import choose_settings


def test_the_best_candidate_on_held_out_seen_classes_is_chosen():
    labels = np.array([0, 2, 3, 4, 5])
    unseen, fold = np.arange(6) == 1, np.isin(np.arange(6), [3, 5])
    task = Task(np.eye(6)[labels], labels, np.eye(6), unseen, np.eye(6)[[1]])

    def fit(smaller, settings, **_):
        assert smaller.features.argmax(axis=1).tolist() == [0, 2, 4]
        assert smaller.unlabelled.argmax(axis=1).tolist() == [3, 5]
        return NearestCentre(smaller.semantics if settings.steps == 2 else -smaller.semantics)

    options = [AibeSettings(steps=steps) for steps in (1, 2, 3)]
    best, table = choose_settings(fit, task, options, [fold], seed=0, device=None, progress=SILENT)
    assert best.steps == 2
    assert [row["zsl"] for row in table] == [0, 100, 0]
