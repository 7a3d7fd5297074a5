"""Start jobs as `zsl` processes of their own, which take turns in the order they were asked for."""

import subprocess
import sys
import time

from zslengine.runs.jobs import Job, active_jobs, read_job, write_job
from zslengine.runs.request import Request
from zslengine.runs.run import Run


def submit(run: Run, request: Request) -> None:
    write_job(run, Job(request=request))
    with (run.folder / "output.txt").open("wb") as output:
        subprocess.Popen(
            # -P keeps files in the user's current folder from shadowing our imports.
            [sys.executable, "-P", "-m", "zslengine", "work", str(run.folder)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    # A job can be cancelled only once its process has claimed it.
    while (job := read_job(run)) and job.state == "queued" and job.pid is None:
        time.sleep(0.05)


def wait_for_turn(job: Job) -> None:
    while any(
        other.pid != job.pid and (other.state == "running" or other.created < job.created) for _, other in active_jobs()
    ):
        time.sleep(0.5)
