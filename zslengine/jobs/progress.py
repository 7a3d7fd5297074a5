"""Write a job's progress, curves and result into its folder, where any process can watch them."""

import math
import time

from pydantic import BaseModel

from zslengine.core.failures import diverged
from zslengine.core.progress import SILENT, Progress
from zslengine.jobs.folders import Folder
from zslengine.jobs.log import note
from zslengine.jobs.state import Job, write_job
from zslengine.store.run import RunFolder

SECONDS_BETWEEN_WRITES = 0.5
SECONDS_BETWEEN_NOTES = 30


class JobProgress(Progress):
    def __init__(self, folder: Folder, job: Job, echo: Progress = SILENT) -> None:
        self.folder, self.job, self._echo = folder, job, echo
        self._written = self._noted = 0.0

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        is_new, now = stage != self.job.stage, time.monotonic()
        if is_new or now - self._written > SECONDS_BETWEEN_WRITES:
            self.job.stage, self.job.done, self.job.total = stage, done, total
            write_job(self.folder, self.job)
            self._written = time.monotonic()
        if is_new or now - self._noted > SECONDS_BETWEEN_NOTES:
            note(self.folder, f"{stage}: {done:,} of {total:,}" if total else stage)
            self._noted = now
        self._echo.advance(stage, done, total)

    def record(self, curve: str, series: str, step: int, value: float) -> None:
        if not math.isfinite(value):
            raise diverged(f"{curve} is {value} at step {step}")
        RunFolder(self.folder.folder).log({"curve": curve, "series": series, "step": step, "value": value})

    def report(self, result: BaseModel) -> None:
        """What the work has come to so far."""
        self.job.result = result.model_dump(mode="json")
        write_job(self.folder, self.job)
