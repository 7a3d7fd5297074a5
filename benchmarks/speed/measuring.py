"""What the studies share: their inputs, a clock and the shape of a result."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.markdown import table


@dataclass(frozen=True)
class Bench:
    data: Path  # all of CUB
    whole_photos: Path  # the same, or a second folder if that holds crops
    backbone: str
    device: str


class Row(NamedTuple):
    """Seconds. The ratio reads as a speed-up if the baseline is the procedure that ours replaces."""

    work: str
    ours: float
    baseline: str
    theirs: float
    as_speed_up: bool = False

    def cells(self) -> list[str]:
        ratio = self.ours / self.theirs
        words = f"{1 / ratio:.3g}x faster" if self.as_speed_up else f"{ratio:.2f}x as long"
        return [self.work, duration(self.ours), self.baseline, duration(self.theirs), words]


def comparison(title: str, rows: Sequence[Row]) -> str:
    return table(title, ["work", "takes", "baseline", "takes", "ratio"], (row.cells() for row in rows))


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{float(f'{seconds:.3g}'):,g} s"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*clocks: Callable[[], float], repeats: int, warm_ups: int = 1) -> list[float]:
    """They take turns, so that a busy spell slows them all alike. Each returns the seconds that count."""
    rounds = [[clock() for clock in clocks] for _ in range(warm_ups + repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds[warm_ups:], strict=True)]


def clock(work: Callable[[], object]) -> Callable[[], float]:
    return lambda: timed(work)
