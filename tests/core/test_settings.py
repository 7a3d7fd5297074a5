import pytest

from zslengine.core.errors import UserError
from zslengine.methods.candidates import candidates, parse_assignments


def test_several_values_give_every_combination():
    options = candidates("aibe", parse_assignments(["usa_weight=0.1, 1", "steps=5,6", "width=8"]))
    assert [(o.usa_weight, o.steps, o.width) for o in options] == [(0.1, 5, 8), (0.1, 6, 8), (1, 5, 8), (1, 6, 8)]


def test_a_given_value_replaces_the_default_search():
    assert {option.sparsity_weight for option in candidates("pzsc", {"sparsity_weight": ["7"]})} == {7}


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["steps"], "KEY=VALUE"),
        (["stepz=3"], "no setting 'stepz'"),
        (["steps=0"], "steps cannot be '0'. It must be at least 1.$"),
        (["usa_weight=1,10,100,"], "usa_weight has an empty value. Fill it in, or remove the extra comma.$"),
        (["steps=1.5"], "It must be a whole number"),
        (["embedding=x"], "It must be 'agae', 'gae' or 'fce'"),
        (["usa_weight=nan"], "usa_weight cannot be 'nan'"),
        (["usa_weight=0,1"], "decimals take a point"),
        (["edge_weight=0,05"], "decimals take a point"),
        (["semantics=text,attributes"], "takes one value"),
        (["steps=" + ",".join(map(str, range(1, 102)))], "limit of 100"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(assignments, message):
    with pytest.raises(UserError, match=message):
        candidates("aibe", parse_assignments(assignments))
