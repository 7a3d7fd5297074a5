"""Our solvers against the published procedures, on the built-in features of CUB's Proposed Split."""

import time
from contextlib import suppress
from typing import Any, cast

import numpy as np

from benchmarks.speed.measuring import Bench, Row, clock, comparison, medians, timed
from zslengine.core.metrics import recognition_figures
from zslengine.core.progress import SILENT, Progress
from zslengine.data.benchmarks.cub import read_cub
from zslengine.data.splits import Role, Split
from zslengine.encoders.device import pick_device
from zslengine.methods.aibe import fit as aibe
from zslengine.methods.aibe.spec import AibeSettings
from zslengine.methods.pzsc import fit as pzsc
from zslengine.methods.pzsc.spec import PzscSettings
from zslengine.methods.task import Task
from zslengine.store.catalogue import built_in
from zslengine.store.tables import read_features, read_split, read_terms

SAME_OBJECTIVE = 1.001
# Algorithm 1 is stopped once it has had this many times our solver's time.
PATIENCE = 60


class _StopError(Exception):
    pass


class _Objective(Progress):
    def __init__(self, goal: float = 0, seconds: float = np.inf) -> None:
        self.last, self._goal, self._deadline = np.inf, goal, time.perf_counter() + seconds

    def record(self, curve: str, series: str, step: int, value: float) -> None:
        if curve.startswith("Objective"):
            self.last = value
            if value <= self._goal or time.perf_counter() > self._deadline:
                raise _StopError


def text_model(bench: Bench) -> list[str]:
    run, device = built_in("pzsc"), pick_device(bench.device)
    task = _task(read_split(run), read_features(built_in("detector"), "parts"), read_terms(run).weights)

    def solve(objective: _Objective, **changes: Any) -> None:
        with suppress(_StopError):
            pzsc.fit(task, PzscSettings(**run.manifest.settings | changes), seed=0, device=device, progress=objective)

    ours = _Objective()
    (seconds,) = medians(clock(lambda: solve(ours)), repeats=3)
    theirs = _Objective(SAME_OBJECTIVE * ours.last, PATIENCE * seconds)
    slow = timed(lambda: solve(theirs, solver="alternating", tolerance=1e-8, max_iterations=100_000))
    above = theirs.last / ours.last - 1
    ending = "came within 0.1% of that" if above <= SAME_OBJECTIVE - 1 else f"was stopped {above:.1%} above that"
    return [
        comparison("The text model", [Row("the convex solver", seconds, "Algorithm 1", slow, as_speed_up=True)]),
        f"Ours reached an objective of {ours.last:.1f}. Algorithm 1 {ending}.",
    ]


def twins(bench: Bench) -> list[str]:
    detector, data, device = built_in("detector"), read_cub(bench.data), pick_device(bench.device)
    split, features = read_split(detector), read_features(detector, "whole")
    task, unseen = _task(split, features, cast(np.ndarray, data.attributes)), split.rows(Role.TEST_UNSEEN)
    fitted: dict[str, aibe.Twins] = {}

    def fit(name: str, **settings: Any) -> None:
        fitted[name] = aibe.fit(task, AibeSettings(**settings), seed=0, device=device, progress=SILENT)

    def accuracies(name: str) -> str:
        scores = (twin.score(features[unseen]) for twin in fitted[name][:2])
        return " and ".join(
            f"{recognition_figures(own, split.labels[unseen], split.unseen)['zsl']:.1f}" for own in scores
        )

    (seconds,) = medians(clock(lambda: fit("ours")), repeats=3)
    slow = timed(lambda: fit("published", **AibeSettings.published("CUB")))
    return [
        comparison("The AIBE twins", [Row("our settings", seconds, "the published settings", slow, as_speed_up=True)]),
        f"In these timed fits, accuracy without and with USA is {accuracies('ours')} with our settings, "
        f"and {accuracies('published')} with the published ones.",
    ]


def _task(split: Split, features: np.ndarray, semantics: np.ndarray) -> Task:
    training, unseen = split.rows(Role.TRAIN), split.rows(Role.TEST_UNSEEN)
    return Task(features[training], split.labels[training], semantics, split.unseen, features[unseen])
