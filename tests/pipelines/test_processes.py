"""Each start of torchrun costs three imports of torch, so a test checks all that one start can show."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
import torch

from tests.support.tiny_networks import write_network
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.cache import CachedFeatures, View
from zslengine.encoders.distributed.group import WorkerGroup
from zslengine.encoders.distributed.launcher import devices_for
from zslengine.jobs.request import Request
from zslengine.methods.teacher import loop as teacher_training
from zslengine.methods.teacher.fit import train as train_teacher
from zslengine.methods.trainer import Trainer
from zslengine.pipelines.training.planner import make_plan
from zslengine.store.run import RunFolder
from zslengine.store.tables import read_features

CPU = torch.device("cpu")
FOREVER = """
import sys
from pathlib import Path
import torch
from zslengine.core.progress import Progress
from zslengine.encoders.backbone import Backbone
from zslengine.encoders.cache import CachedFeatures, View

class Say(Progress):
    def advance(self, stage, done=0, total=0):
        print(stage, flush=True)

views = [View(Path(sys.argv[2]), (0, 0, 1 + at % 200, 1 + at // 200)) for at in range(40_000)]
CachedFeatures(Backbone(sys.argv[1], torch.device("cpu")), views, Say(), processes=2)
"""


class Listener(Progress):
    def __init__(self, stop_at_step=None):
        self.stop_at_step, self.steps, self.losses, self.workers, self.addresses = stop_at_step, [], {}, [], set()

    def advance(self, stage, done=0, total=0):
        if stage in ("Mean Teacher", "Backbone features") and not self.workers:
            with suppress(psutil.NoSuchProcess):  # a failing worker may be gone before its first step is heard of
                self.workers = workers_of(psutil.Process())
                family = {relative for worker in self.workers for relative in (worker, worker.parent())} - {None}
                self.addresses = {link.laddr.ip for process in family for link in process.net_connections()}
        if stage == "Mean Teacher":
            self.steps.append(done)
            if done == self.stop_at_step:
                raise KeyboardInterrupt

    def record(self, curve, series, step, value):
        self.losses[series, step] = value


def workers_of(job):
    return [worker for child in job.children() if is_torchrun(child) for worker in child.children()]


def is_torchrun(process):
    return not has_ended(process) and "torch.distributed.run" in process.cmdline()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def all_end(processes):
    deadline = time.monotonic() + 120
    while not all(map(has_ended, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return all(map(has_ended, processes))


def stage_for(cub, backbone, folder, processes, progress=SILENT, **settings):
    values = {key: [str(value)] for key, value in {"steps": 6, "learning_rate": 1e-4, **settings}.items()}
    request = Request(method="teacher", data=cub, backbone=backbone, settings=values, processes=processes)
    return Trainer(make_plan(request), RunFolder(folder), CPU, progress)


def cached(home):
    return {file.relative_to(home): file.read_bytes() for file in home.rglob("*.safetensors")}


def test_two_processes_fill_the_cache_with_the_same_bytes_as_one(cub, tiny_backbone, home, tmp_path, monkeypatch):
    files = sorted(cub.rglob("*.jpg"))[:21]
    files[-1] = files[-1].rename(cub / "not UTF-8 \udce9.jpg") if sys.platform == "linux" else files[-1]
    views, backbone = [View(file, np.array([1.5, 2, 30, 25.2])) for file in files], Backbone(tiny_backbone, CPU)
    CachedFeatures(backbone, views)
    monkeypatch.setenv("ZSL_HOME", str(tmp_path / "other"))
    CachedFeatures(backbone, views, listener := Listener(), processes=2)
    assert len(listener.workers) == 2
    assert len(cached(home)) == 21
    assert cached(tmp_path / "other") == cached(home)


@pytest.mark.parametrize(
    ("family", "settings"),
    [("dinov2", {"blocks": 2}), ("resnet", {"blocks": 999, "batch_norm": "updated", "embed_with": "student"})],
)
def test_two_processes_train_the_teacher_that_one_trains(cub, tmp_path, monkeypatch, family, settings):
    """The batch is odd, so the shares differ. The second process's losses must reach the curves as well."""
    backbone, stages = write_network(family, tmp_path / "model"), []
    for processes in (1, 2):
        monkeypatch.setenv("ZSL_HOME", str(tmp_path / f"home-{processes}"))
        stages.append(stage_for(cub, backbone, tmp_path / str(processes), processes, Listener(), batch=5, **settings))
        train_teacher(stages[-1])
    one, two = stages
    assert (len(one.progress.workers), len(two.progress.workers)) == (0, 2)
    assert two.progress.addresses in ({"127.0.0.1"}, {"::1"})
    assert two.progress.steps == [1, 2, 3, 4, 5, 6]
    assert two.progress.losses == pytest.approx(one.progress.losses, rel=1e-3)
    assert two.run.metrics == one.run.metrics
    assert_same_teacher(one, two)


def assert_same_teacher(one, two):
    first, second = (stage.run.read_arrays("weights") for stage in (one, two))
    pretrained = one.backbone.network.model.state_dict()
    # The softmax ignores a key's bias, so its gradient is rounding error, which Adam follows at full speed.
    names = [name for name in first if not name.endswith(("k_proj.bias", "key.bias"))]
    for statistics in {"running" in name for name in names}:  # apart, as BatchNorm's move far more than the weights
        some = [name for name in names if ("running" in name) == statistics]
        apart = np.concatenate([(first[name] - second[name]).ravel() for name in some])
        moved = np.concatenate([(first[name] - pretrained[name].numpy()).ravel() for name in some])
        assert np.linalg.norm(apart) < 0.01 * np.linalg.norm(moved)
    features = read_features(one.run, "whole")
    one_level = np.abs(features).max() / 100  # they are stored in eight bits
    np.testing.assert_allclose(read_features(two.run, "whole"), features, atol=one_level)


def test_two_processes_go_on_from_the_checkpoint_of_one(cub, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher_training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    backbone = write_network("dinov2", tmp_path / "model")
    unbroken, broken, resumed = (
        stage_for(cub, backbone, tmp_path / name, processes, Listener(), steps=13, batch=4)
        for name, processes in (("unbroken", 1), ("broken", 1), ("broken", 2))
    )
    train_teacher(unbroken)
    with pytest.raises(KeyboardInterrupt):
        train_teacher(replace(broken, progress=Listener(stop_at_step=11)))
    train_teacher(resumed)
    assert resumed.progress.steps == [11, 12, 13]
    assert_same_teacher(unbroken, resumed)


def test_an_error_in_the_second_process_is_told_in_one_line(cub, tiny_backbone):
    (cub / "torn.jpg").write_bytes(b"torn")
    views, listener = [*map(View, sorted(cub.glob("images/*/*.jpg"))), View(cub / "torn.jpg")], Listener()
    with pytest.raises(UserError, match=r"^\S+torn\.jpg: The file is damaged[^\n]*$"):
        CachedFeatures(Backbone(tiny_backbone, CPU), views, listener, processes=2)
    assert all_end(listener.workers)


def test_a_killed_worker_fails_the_job_with_a_remedy(cub, tiny_backbone, tmp_path):
    class Killer(Listener):
        def advance(self, stage, done=0, total=0):
            super().advance(stage, done, total)
            if (stage, done) == ("Mean Teacher", 1):
                self.workers[1].kill()

    stage = stage_for(cub, tiny_backbone, tmp_path / "run", 2, Killer(), steps=5000, batch=2)
    with pytest.raises(UserError, match=r"One of the 2 processes was killed.* fewer processes"):
        train_teacher(stage)
    assert all_end(stage.progress.workers)


def test_workers_end_when_their_job_is_killed(cub, tiny_backbone, home, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-c", FOREVER, tiny_backbone, next(cub.rglob("*.jpg"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
        assert "Backbone features\n" in job.stdout
        family = psutil.Process(job.pid).children(recursive=True)
        job.kill()
    assert len(family) == 3
    assert all_end(family)
    assert len(list(home.rglob("*.safetensors"))) < 20_000


def test_more_processes_than_photos_in_a_batch_are_refused(cub, tiny_backbone, tmp_path):
    with pytest.raises(UserError, match="3 processes cannot share a batch of 2"):
        train_teacher(stage_for(cub, tiny_backbone, tmp_path / "run", 3, batch=2))


def test_each_process_gets_a_card_from_the_chosen_one_on(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    assert devices_for(torch.device("cuda:1"), 2) == ["cuda:1", "cuda:2"]
    for device in ("cuda:2", "mps"):
        with pytest.raises(UserError, match=f"from {device} on PyTorch finds 1. Lower --processes"):
            devices_for(torch.device(device), 2)


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_shares_cover_everything_once_and_the_leaders_is_longest(size):
    for count in range(20):
        shares = [WorkerGroup(rank, size).share(range(count)) for rank in range(size)]
        assert [item for share in shares for item in share] == list(range(count))
        assert all(len(shares[0]) - len(share) in (0, 1) for share in shares)
