import numpy as np
import pytest

import zslengine
from zslengine.analysis.results.comparison import figures_table, recognisers
from zslengine.data.splits import Role
from zslengine.methods.registry import method_names, settings_of
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_split

TEMPLATE = """
import numpy as np
import zslengine

class Settings(zslengine.MethodSettings):
    {settings}

def fit(task, settings, *, seed, device):
    {body}
"""
GUESS = "return lambda features: np.zeros((len(features), len(task.unseen)))"


@pytest.fixture
def add(home):
    def add(settings="pass", body=GUESS, name="mine"):
        (home / "methods").mkdir(parents=True, exist_ok=True)
        (home / "methods" / f"{name}.py").write_text(TEMPLATE.format(settings=settings, body=body))

    return add


@pytest.mark.parametrize("transductive", [False, True])
def test_a_method_gets_the_pool_only_if_it_asks_and_never_an_unseen_label(add, tmp_path, transductive):
    given = tmp_path / "given.npz"
    pool = "0 if task.unlabelled is None else len(task.unlabelled)"
    add(f"uses_unlabelled = {transductive}", f"np.savez({str(given)!r}, labels=task.labels, pool={pool}); {GUESS}")
    zslengine.train("mine")
    split, task = read_split(built_in("detector")), np.load(given)
    assert not split.unseen[task["labels"]].any()
    assert task["pool"] == transductive * len(split.rows(Role.TEST_UNSEEN))
    assert recognisers()[-1].manifest.transductive == transductive
    assert figures_table(recognisers())["Method"].iloc[-1] == "mine"


def test_an_edit_is_seen_without_a_restart(add):
    add("size: int = 1")
    assert settings_of("mine")().size == 1
    add("size: int = 2")
    assert settings_of("mine")().size == 2


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"settings": "size: int ="}, "mine.py cannot be loaded .SyntaxError"),
        ({"settings": "size: int"}, "no default for the setting size"),
        ({"settings": "pass\nSettings = 3"}, "is not a method"),
        ({"body": "return None"}, "returned NoneType"),
        ({"body": "return lambda features: features"}, r"scores of shape \(4731, 384\)"),
        ({"body": GUESS + " + np.nan"}, "NaN"),
    ],
)
def test_a_faulty_method_is_named_and_harms_no_other(add, written, cause):
    add(**written)
    with pytest.raises(zslengine.UserError, match=cause):
        zslengine.train("mine")
    assert {"mine", "aibe"} <= set(method_names())


def test_a_file_cannot_pass_for_a_built_in_method(add):
    add(name="eszsl")
    with pytest.raises(zslengine.UserError, match="has a built-in method's name"):
        zslengine.train("eszsl")
