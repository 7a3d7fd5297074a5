import pytest

from zslengine.runs.jobs import active_jobs
from zslengine.runs.liveness import this_machine
from zslengine.runs.queue import cancel


@pytest.fixture
def no_job_left(home):
    yield
    for run, _ in reversed(active_jobs(lambda job: job.host == this_machine())):
        cancel(run)
