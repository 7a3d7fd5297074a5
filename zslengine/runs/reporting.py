"""Write a job's progress and curves into its run, where any process can watch them."""

import time

from zslengine.core.progress import SILENT, Progress
from zslengine.runs.jobs import Job, write_job
from zslengine.runs.run import Run

SECONDS_BETWEEN_WRITES = 0.5


class JobProgress(Progress):
    def __init__(self, run: Run, job: Job, echo: Progress = SILENT) -> None:
        self._run, self._job, self._echo = run, job, echo
        self._written = 0.0

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._echo.advance(stage, done, total)
        if stage != self._job.stage or time.monotonic() - self._written > SECONDS_BETWEEN_WRITES:
            self._job.stage, self._job.done, self._job.total = stage, done, total
            write_job(self._run, self._job)
            self._written = time.monotonic()

    def record(self, curve: str, series: str, step: int, value: float) -> None:
        self._run.log({"curve": curve, "series": series, "step": step, "value": value})
