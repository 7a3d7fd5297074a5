"""Which device a command or a job gets. The cards are imitated."""

from types import SimpleNamespace

import pytest
import torch

from tests.support.jobs import QUICK
from zslengine.core.errors import UserError
from zslengine.encoders.device import card_faults, pick_device, title_of_device, warn_of_fallback
from zslengine.jobs.devices import allocations_for

BUILD = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]
OLD, NEW = (6, 1), (8, 9)
WHY = "cannot run the Card 0 (its compute capability is 6.1, and this build is for 7.5, 8.0, 8.6, 9.0, 10.0, 12.0)"


@pytest.fixture
def install(monkeypatch):
    def install(*capabilities, build=BUILD):
        warn_of_fallback.cache_clear()
        made_current = []
        for name, imitation in {
            "is_available": lambda: True,
            "device_count": lambda: len(capabilities),
            "get_arch_list": lambda: build,
            "get_device_capability": capabilities.__getitem__,
            "get_device_name": "Card {}".format,
            "get_device_properties": lambda card: SimpleNamespace(uuid=card, name=f"Card {card}"),
            "set_device": made_current.append,
        }.items():
            monkeypatch.setattr(torch.cuda, name, imitation)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        return made_current

    return install


def offered(device, processes=1):
    return allocations_for(QUICK.model_copy(update={"device": device, "processes": processes}))


def test_a_card_is_chosen_by_its_number(install):
    current = install(NEW, NEW)
    assert pick_device("auto") == pick_device("cuda") == torch.device("cuda")
    assert [pick_device("cuda:1")] == current == [torch.device("cuda", 1)]
    for name in ("cuda:2", "cuda:-1", "cuda:01", "cpu:0", "gpu", "mps"):
        with pytest.raises(UserError, match=f"finds no {name} device"):
            pick_device(name)


@pytest.mark.parametrize(
    ("build", "card", "runs"),
    [
        (BUILD, (7, 0), False),
        (BUILD, (7, 5), True),
        (BUILD, (8, 9), True),
        (BUILD, (12, 1), True),
        (["sm_80", "sm_90a"], (12, 0), False),
        (["sm_80", "compute_90"], (12, 0), True),
        (["compute_90"], (8, 6), False),
        (["gfx90a", "gfx1100"], (11, 0), True),
    ],
)
def test_a_build_runs_its_own_generations_and_with_ptx_later_ones(install, build, card, runs):
    install(card, build=build)
    assert (card_faults() == [None]) == runs


def test_auto_falls_back_to_the_cpu_and_says_why_once(install, caplog):
    install(OLD)
    assert (device := pick_device("auto")) == torch.device("cpu")
    (allocation,) = offered("auto")
    assert (allocation.device, allocation.ids) == ("cpu", ["cpu"])
    (warning,) = caplog.messages
    assert all(WHY in text for text in (warning, allocation.title, title_of_device(device, "auto")))
    assert title_of_device(device, "cpu") == "the CPU"


@pytest.mark.parametrize("choose", [pick_device, offered])
@pytest.mark.parametrize("name", ["cuda", "cuda:0"])
def test_a_card_that_was_asked_for_and_cannot_run_is_refused(install, choose, name):
    install(OLD)
    with pytest.raises(UserError, match=r"cannot run the Card 0 .* or use --device cpu"):
        choose(name)


def test_a_card_that_cannot_run_is_passed_over_for_one_that_can(install, caplog):
    install(OLD, NEW, NEW)
    assert pick_device("auto") == pick_device("cuda") == torch.device("cuda", 1)
    assert [allocation.device for allocation in offered("auto")] == ["cuda:1", "cuda:2"]
    assert [allocation.ids for allocation in offered("cuda", processes=2)] == [["1", "2"]]
    assert not caplog.messages
    with pytest.raises(UserError, match="cannot run the Card 0"):
        offered("auto", processes=3)


def test_the_environment_says_what_auto_means_and_nothing_else(install, monkeypatch):
    install(NEW, NEW)
    for name in ("cpu", "cuda:1"):
        monkeypatch.setenv("ZSL_DEVICE", name)
        assert [str(pick_device("auto"))] == [allocation.device for allocation in offered("auto")] == [name]
        assert str(pick_device("cuda:0")) == offered("cuda:0")[0].device == "cuda:0"
    monkeypatch.setenv("ZSL_DEVICE", "gpu")
    with pytest.raises(UserError, match="ZSL_DEVICE: 'gpu' is not a device"):
        pick_device("auto")
