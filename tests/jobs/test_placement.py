"""A job that Slurm would give too few GPUs is refused before it waits."""

import pytest

from tests.support.jobs import QUICK
from zslengine.core.errors import UserError
from zslengine.jobs import placement
from zslengine.pipelines.training.launch import train_detached


def request(device, processes, slurm):
    return QUICK.model_copy(update={"device": device, "processes": processes, "slurm": slurm})


@pytest.mark.parametrize(
    ("device", "processes", "slurm", "message"),
    [
        ("cuda:1", 1, {}, "for 1 GPU.* no cuda:1. Use --device cuda, and Slurm chooses"),
        ("cuda:1", 2, {"time": "5"}, "for 2 GPU.* no cuda:2"),
        ("cuda:1", 1, {"gres": "gpu"}, "for 1 GPU"),
        ("cuda:1", 1, {"gres": "gpu:a100"}, "for 1 GPU"),
        ("cuda:2", 1, {"gres": "gpu:a100:2"}, "for 2 GPU"),
        ("cuda", 4, {"gpus-per-node": "v100:2"}, "for 2 GPU.* one for each process"),
        ("mps", 1, {}, "no Apple GPU"),
    ],
)
def test_a_card_that_slurm_will_not_give_is_refused_and_leaves_no_run(home, device, processes, slurm, message):
    with pytest.raises(UserError, match=message):
        train_detached(request(device, processes, slurm), None)
    assert not list(home.glob("runs/*"))


@pytest.mark.parametrize(
    ("device", "processes", "slurm"),
    [
        ("cuda", 4, {}),
        ("cuda:0", 1, {}),
        ("cuda:1", 1, {"gres": "gpu:2"}),
        ("cuda:1", 1, {"gpus": "2"}),
        ("cuda:1", 1, {"exclusive": ""}),
        ("cuda:1", 1, {"gres": "gpu:a100:1,gpu:v100:1"}),
        ("cuda:1", 1, {"gpus-per-socket": "1"}),
    ],
)
def test_a_card_that_slurm_may_give_goes_on_to_slurm(monkeypatch, tmp_path, device, processes, slurm):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="no Slurm commands"):
        placement.check_placement(request(device, processes, slurm))
