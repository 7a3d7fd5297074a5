"""Write a job's progress and curves into its run, where any process can watch them."""

import math
import time

from zslengine.core.failures import diverged
from zslengine.core.progress import SILENT, Progress
from zslengine.jobs.log import note
from zslengine.jobs.state import Job, write_job
from zslengine.store.run import RunFolder

SECONDS_BETWEEN_WRITES = 0.5
SECONDS_BETWEEN_NOTES = 30


class JobProgress(Progress):
    def __init__(self, run: RunFolder, job: Job, echo: Progress = SILENT) -> None:
        self._run, self._job, self._echo = run, job, echo
        self._written = self._noted = 0.0

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        is_new, now = stage != self._job.stage, time.monotonic()
        if is_new or now - self._written > SECONDS_BETWEEN_WRITES:
            self._job.stage, self._job.done, self._job.total = stage, done, total
            write_job(self._run, self._job)
            self._written = time.monotonic()
        if is_new or now - self._noted > SECONDS_BETWEEN_NOTES:
            note(self._run, f"{stage}: {done:,} of {total:,}" if total else stage)
            self._noted = now
        self._echo.advance(stage, done, total)

    def record(self, curve: str, series: str, step: int, value: float) -> None:
        if not math.isfinite(value):
            raise diverged(f"{curve} is {value} at step {step}")
        self._run.log({"curve": curve, "series": series, "step": step, "value": value})
