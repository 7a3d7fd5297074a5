"""How soon the quick commands answer."""

import subprocess
import sys
from collections.abc import Callable

from benchmarks.speed.measuring import Bench, Row, clock, comparison, medians


def commands(bench: Bench) -> list[str]:
    clocks = _python("-c", "import torch"), _python("-m", "zslengine", "--help"), _python("-m", "zslengine", "runs")
    torch, *ours = medians(*clocks, repeats=7)
    rows = [
        Row(f"`zsl {command}`", seconds, "`import torch`", torch)
        for command, seconds in zip(("--help", "runs"), ours, strict=True)
    ]
    return [comparison("Commands", rows)]


def _python(*arguments: str) -> Callable[[], float]:
    return clock(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True))
